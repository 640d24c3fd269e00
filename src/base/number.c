// Float conversions. The C library does the rounding, but never sees a decimal point, whose
// spelling depends on the locale.
#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_QUIET_NAN = 0x7E00,
    HALF_FRACTION_BITS = 10,
    HALF_MIN_EXPONENT = -14,
    MAX_KEPT_DIGITS = 800, // Later digits of a double matter only in not being zero.
    MAX_EXPONENT = 100000000,
    MAX_EXACT_DIGITS = 15,
    MAX_SHORTEST_DIGITS = 17,
    MIN_PLAIN_EXPONENT = -5, // Outside these, a number is written with an exponent.
    MAX_PLAIN_EXPONENT = 15,
};

#define HALF_OVERFLOW 65520.0

static uint64_t half_bits(double value)
{
    uint32_t sign = signbit(value) ? HALF_SIGN : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return sign | HALF_QUIET_NAN;
    if (magnitude >= HALF_OVERFLOW)
        return sign | HALF_INFINITY;
    int exponent = magnitude < ldexp(1, HALF_MIN_EXPONENT) ? HALF_MIN_EXPONENT : ilogb(magnitude);
    uint32_t significand = (uint32_t)nearbyint(ldexp(magnitude, HALF_FRACTION_BITS - exponent));
    // The significand's leading one, or its carry, adds itself to the exponent field.
    return sign | (((uint32_t)(exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) + significand);
}

static double half_value(uint32_t bits)
{
    uint32_t fraction = bits & ((1U << HALF_FRACTION_BITS) - 1);
    int field = (int)(bits & HALF_INFINITY) >> HALF_FRACTION_BITS;
    int scale = HALF_MIN_EXPONENT - HALF_FRACTION_BITS;
    double magnitude;
    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        magnitude = fraction ? NAN : INFINITY;
    else if (field)
        magnitude = ldexp(fraction | 1U << HALF_FRACTION_BITS, scale + field - 1);
    else
        magnitude = ldexp(fraction, scale);
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

uint64_t float_to_bits(double value, uint32_t width)
{
    if (width == 16)
        return half_bits(value);
    if (width == 32) {
        float single = (float)value;
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        return bits;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double float_from_bits(uint64_t bits, uint32_t width)
{
    if (width == 16)
        return half_value((uint32_t)bits);
    if (width == 32) {
        uint32_t low = (uint32_t)bits;
        float single;
        memcpy(&single, &low, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint32_t digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (uint32_t)(c - '0');
    char lower = (char)(c | ('a' - 'A'));
    return lower >= 'a' && lower <= 'f' ? (uint32_t)(lower - 'a' + 10) : UINT32_MAX;
}

// A number's digits without leading zeros or point.
typedef struct Significand {
    char digits[MAX_KEPT_DIGITS + 1];
    int count;
    long scale; // How many places the digits are to be moved left.
} Significand;

// Returns `at` if there is no digit.
static size_t read_significand(const char *text, size_t at, size_t length, uint32_t base,
                               Significand *out)
{
    size_t start = at;
    bool has_point = false;
    out->count = 0;
    out->scale = 0;
    for (; at < length; at++) {
        if (text[at] == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (digit_value(text[at]) >= base)
            break;
        out->scale -= has_point;
        if (out->count > MAX_KEPT_DIGITS) {
            out->scale++;
            if (text[at] != '0')
                out->digits[MAX_KEPT_DIGITS] = '1';
        } else if (out->count || text[at] != '0') {
            out->digits[out->count++] = text[at];
        }
    }
    return at - start > has_point ? at : start;
}

static size_t read_exponent(const char *text, size_t start, size_t length, char letter,
                            long *exponent)
{
    *exponent = 0;
    if (start == length || (text[start] | ('a' - 'A')) != letter)
        return start;
    size_t at = start + 1;
    bool is_negative = at < length && text[at] == '-';
    at += is_negative || (at < length && text[at] == '+');
    if (at == length || digit_value(text[at]) >= 10)
        return start;
    for (; at < length && digit_value(text[at]) < 10; at++) {
        if (*exponent < MAX_EXPONENT)
            *exponent = *exponent * 10 + (text[at] - '0');
    }
    if (is_negative)
        *exponent = -*exponent;
    return at;
}

// One operation on two exact doubles is correctly rounded. Nearly every literal is that short.
static bool convert_exactly(const Significand *significand, long exponent, double *value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (significand->count > MAX_EXACT_DIGITS || labs(exponent) >= (long)COUNT_OF(powers))
        return false;
    int64_t whole = 0;
    for (int i = 0; i < significand->count; i++)
        whole = whole * 10 + (significand->digits[i] - '0');
    *value = exponent < 0 ? (double)whole / powers[-exponent] : (double)whole * powers[exponent];
    return true;
}

size_t float_parse(const char *text, size_t length, double *value)
{
    bool is_hex = length > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    size_t start = is_hex ? 2 : 0;
    Significand significand;
    size_t end = read_significand(text, start, length, is_hex ? 16 : 10, &significand);
    *value = 0;
    if (end == start)
        return is_hex;
    char letter = is_hex ? 'p' : 'e';
    long exponent;
    end = read_exponent(text, end, length, letter, &exponent);
    exponent += significand.scale * (is_hex ? 4 : 1);
    if (is_hex || !convert_exactly(&significand, exponent, value)) {
        char plain[MAX_KEPT_DIGITS + 32];
        (void)snprintf(plain, sizeof plain, "%s%.*s%c%ld", is_hex ? "0x0" : "0", significand.count,
                       significand.digits, letter, exponent);
        *value = strtod(plain, NULL);
    }
    return end;
}

// Most constants were written with a few digits. Up to FLT_DIG of them, no two numbers are one
// float.
static bool find_few_digits(double magnitude, uint32_t width, char *digits, int *exponent)
{
    const double limit = 1e6;
    double scale = 1;
    for (int places = 0; places <= FLT_DIG && magnitude * scale < limit - 1; places++) {
        uint32_t whole = (uint32_t)(magnitude * scale + 0.5);
        if (float_to_bits(whole / scale, width) == float_to_bits(magnitude, width)) {
            int count = 1;
            for (uint32_t rest = whole; rest >= 10; rest /= 10)
                count++;
            *exponent = count - 1 - places;
            for (; count > 1 && whole % 10 == 0; whole /= 10)
                count--;
            for (digits[count] = 0; count--; whole /= 10)
                digits[count] = (char)('0' + whole % 10);
            return true;
        }
        scale *= 10;
    }
    return false;
}

// Finds the fewest digits d.ddd that, times ten to the returned power, read back as `magnitude`.
static int shortest_digits(double magnitude, uint32_t width, char *digits)
{
    int exponent;
    if (width >= 32 && find_few_digits(magnitude, width, digits, &exponent))
        return exponent;
    for (int count = 1;; count++) {
        char text[64];
        (void)snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
        const char *letter = strrchr(text, 'e');
        exponent = (int)strtol(letter + 1, NULL, 10);
        digits[0] = text[0];
        memcpy(digits + 1, letter - (count - 1), (size_t)count - 1);
        digits[count] = 0;
        (void)snprintf(text, sizeof text, "%se%d", digits, exponent - (count - 1));
        if (count == MAX_SHORTEST_DIGITS ||
            float_to_bits(strtod(text, NULL), width) == float_to_bits(magnitude, width))
            return exponent;
    }
}

static void spell_plain(char *text, const char *digits, int exponent)
{
    int count = (int)strlen(digits);
    int last_place = exponent - count + 1 < -1 ? exponent - count + 1 : -1;
    for (int place = exponent > 0 ? exponent : 0; place >= last_place; place--) {
        int index = exponent - place;
        *text++ = (char)(index >= 0 && index < count ? digits[index] : '0');
        if (place == 0)
            *text++ = '.';
    }
    *text = 0;
}

void float_spell(char text[FLOAT_TEXT_SIZE], double value, uint32_t width)
{
    value = float_from_bits(float_to_bits(value, width), width);
    if (signbit(value) && !isnan(value))
        *text++ = '-';
    if (!isfinite(value)) {
        memcpy(text, isnan(value) ? "nan" : "inf", sizeof "inf");
        return;
    }
    char digits[MAX_SHORTEST_DIGITS + 1];
    int exponent = shortest_digits(fabs(value), width, digits);
    if (exponent >= MIN_PLAIN_EXPONENT && exponent <= MAX_PLAIN_EXPONENT)
        spell_plain(text, digits, exponent);
    else
        (void)snprintf(text, FLOAT_TEXT_SIZE - 1, "%c%s%se%d", digits[0], digits[1] ? "." : "",
                       digits + 1, exponent);
}

int float_printf_precision(double value)
{
    if (!isfinite(value))
        return FLT_DIG;
    char digits[MAX_SHORTEST_DIGITS + 1];
    shortest_digits(fabs(value), (float)value == value ? 32 : 64, digits);
    int count = (int)strlen(digits);
    return count > FLT_DIG ? count : FLT_DIG;
}
