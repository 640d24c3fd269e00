// Halves, and floats as text.
#include "runtime/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_QUIET_BIT = 0x200,
    HALF_MANTISSA_BITS = 10,
    HALF_LEAST_EXPONENT = -24, // Of its smallest step.
};

float half_to_float(uint32_t bits)
{
    uint32_t exponent = (bits & HALF_INFINITY) >> HALF_MANTISSA_BITS;
    uint32_t mantissa = bits & ((1u << HALF_MANTISSA_BITS) - 1);
    float value;
    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        value = mantissa ? NAN : INFINITY;
    else if (exponent)
        value = ldexpf((float)(mantissa | 1u << HALF_MANTISSA_BITS),
                       (int)exponent - 1 + HALF_LEAST_EXPONENT);
    else
        value = ldexpf((float)mantissa, HALF_LEAST_EXPONENT);
    return bits & HALF_SIGN ? -value : value;
}

uint32_t float_to_half(float value)
{
    uint32_t sign = signbit(value) ? HALF_SIGN : 0;
    if (!(fabsf(value) < 0x1p16f))
        return sign | HALF_INFINITY | (isnan(value) ? HALF_QUIET_BIT : 0);
    int step = value == 0 ? HALF_LEAST_EXPONENT : ilogbf(value) - HALF_MANTISSA_BITS;
    step = step < HALF_LEAST_EXPONENT ? HALF_LEAST_EXPONENT : step;
    uint32_t steps = (uint32_t)rintf(ldexpf(fabsf(value), -step));
    return sign | (((uint32_t)(step - HALF_LEAST_EXPONENT) << HALF_MANTISSA_BITS) + steps);
}

const char *format_shortest(char text[SHORTEST_SIZE], double value)
{
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, SHORTEST_SIZE, "%.*g", digits, value);
        double read = strtod(text, NULL);
        if (read == value || (float)read == value)
            break;
    }
    return text;
}
