// flags: -T fx_2_0
technique { pass { ColorWriteEnable = Red | Purple; } } // error: 'Purple'
