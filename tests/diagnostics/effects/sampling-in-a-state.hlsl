// flags: -T fx_2_0
sampler2D image;
technique { pass { FogStart = (tex2Dlod(image, 0).x); } } // error: cannot use the operation
