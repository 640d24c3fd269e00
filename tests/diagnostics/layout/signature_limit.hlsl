// flags: -T vs_4_0
void main(out float4 position : SV_Position,
          out float4 many[16] : MANY) // error: 'MANY15' does not fit
{
    position = 0;
    many = (float4[16])0;
}
