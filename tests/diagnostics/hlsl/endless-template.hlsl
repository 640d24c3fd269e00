// flags: -T ps_6_0 -spirv
template <int N> struct Count { static const int value = Count<N + 1>::value; }; // error: templates are instantiated more than 64 deep

float4 main() : SV_Target { return Count<0>::value; }
