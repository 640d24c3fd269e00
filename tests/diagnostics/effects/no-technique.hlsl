// flags: -T fx_2_0 // error: needs a 'technique'
float gain;
