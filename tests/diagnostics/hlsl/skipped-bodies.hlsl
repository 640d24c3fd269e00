// flags: -T ps_6_0 --skip-unreachable -spirv
float pick(int i) { return 1; }
float broken() { return missing; }
struct S { float broken() { return missing; } float used() { return absent; } }; // error: 'absent'

float4 main() : SV_Target
{
    S s;
    return s.used() + pick(1);
}
