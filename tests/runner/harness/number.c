// Numbers of 16, 32 and 64 bits in memory.
#include "harness/number.h"

#include "harness/scratch.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    HALF_FRACTION_BITS = 10,
    HALF_EXPONENT_MASK = 0x1f,
    HALF_EXPONENT_BIAS = 15,
};

uint64_t number_bits(Format format, const void *data)
{
    uint64_t bits = 0;
    memcpy(&bits, data, format.channel_bytes);
    return bits;
}

static uint64_t sign_bit(Format format)
{
    return UINT64_C(1) << (8 * format.channel_bytes - 1);
}

int64_t number_signed(Format format, const void *data)
{
    return (int64_t)((number_bits(format, data) ^ sign_bit(format)) - sign_bit(format));
}

static double half_magnitude(uint64_t bits)
{
    int exponent = (int)(bits >> HALF_FRACTION_BITS & HALF_EXPONENT_MASK);
    double fraction = ldexp((double)(bits % (1u << HALF_FRACTION_BITS)), -HALF_FRACTION_BITS);
    if (exponent == HALF_EXPONENT_MASK)
        return fraction == 0 ? INFINITY : NAN;
    if (exponent == 0)
        return ldexp(fraction, 1 - HALF_EXPONENT_BIAS);
    return ldexp(1 + fraction, exponent - HALF_EXPONENT_BIAS);
}

double number_float(Format format, const void *data)
{
    if (format.channel_bytes == sizeof(double))
        return *(double *)memcpy(&(double){0}, data, sizeof(double));
    if (format.channel_bytes == sizeof(float))
        return *(float *)memcpy(&(float){0}, data, sizeof(float));
    uint64_t bits = number_bits(format, data);
    return bits & sign_bit(format) ? -half_magnitude(bits) : half_magnitude(bits);
}

uint64_t number_ulp_distance(Format format, const void *left, const void *right)
{
    uint64_t sign = sign_bit(format);
    uint64_t a = number_bits(format, left), b = number_bits(format, right);
    if ((a ^ b) & sign)
        return (a & ~sign) + (b & ~sign);
    return MAX(a, b) - MIN(a, b);
}

const char *number_describe(Format format, const void *data)
{
    GString *text = scratch_string();
    for (uint32_t i = 0; i < format.channels; i++) {
        const uint8_t *channel = (const uint8_t *)data + i * format.channel_bytes;
        uint64_t bits = number_bits(format, channel);
        g_string_append(text, i ? ", " : "");
        if (format.kind == NUMBER_SIGNED)
            g_string_append_printf(text, "%" PRId64, number_signed(format, channel));
        else if (format.kind == NUMBER_UNSIGNED)
            g_string_append_printf(text, bits > UINT16_MAX ? "%#" PRIx64 : "%" PRIu64, bits);
        else
            g_string_append_printf(text, format.channel_bytes == sizeof(double) ? "%.17g" : "%.9g",
                                   number_float(format, channel));
    }
    return text->str;
}
