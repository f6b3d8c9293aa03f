#include "io/number.h"

#include "io/text.h"

#include <math.h>
#include <stdckdint.h>

/* The powers of ten that a double holds exactly. */
static constexpr int max_exact_power = 22;
static constexpr double powers_of_ten[max_exact_power + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* From here on one more digit might not fit, and would not change a double. */
static constexpr int64_t full_mantissa = 100'000'000'000'000'000;

static const char *scan_sign(const char *text, const char *end, bool *negative)
{
    *negative = text < end && *text == '-';
    return text + (*negative || (text < end && *text == '+'));
}

static double times_power_of_ten(double value, double exponent)
{
    if (fabs(exponent) > max_exact_power)
        return value == 0 ? 0 : value * pow(10, exponent);
    return exponent < 0 ? value / powers_of_ten[(int)-exponent] : value * powers_of_ten[(int)exponent];
}

/* Any number of digits, and an exponent. */
[[gnu::noinline]] static const char *scan_long_number(const char *text, const char *end, char point, double *value)
{
    bool negative = false;
    const char *at = scan_sign(text, end, &negative);
    const char *digits = at;
    int64_t mantissa = 0;
    int64_t exponent = 0;
    for (; at < end && tsg_is_digit(*at); at++) {
        if (mantissa < full_mantissa)
            mantissa = mantissa * 10 + (*at - '0');
        else
            exponent++;
    }
    const bool has_point = at < end && *at == point;
    for (at += has_point; at < end && tsg_is_digit(*at); at++) {
        if (mantissa < full_mantissa) {
            mantissa = mantissa * 10 + (*at - '0');
            exponent--;
        }
    }
    if (at - digits == has_point)
        return nullptr;

    int64_t written_exponent = 0;
    const char *after = at < end && tsg_lower(*at) == 'e' ? tsg_scan_integer(at + 1, end, &written_exponent) : nullptr;
    const double size = times_power_of_ten((double)mantissa, (double)exponent + (double)written_exponent);
    if (!isfinite(size))
        return nullptr;
    *value = negative ? -size : size;
    return after ? after : at;
}

static const char *add_digits(const char *at, const char *end, uint64_t *sum)
{
    uint64_t value = *sum;
    for (; at < end && tsg_is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *sum = value;
    return at;
}

/* Nearly all numbers are short and plain, and need no check on each digit. */
const char *tsg_scan_number(const char *text, const char *end, char point, double *value)
{
    static constexpr ptrdiff_t max_short_size = 18;
    bool negative = false;
    const char *digits = scan_sign(text, end, &negative);
    uint64_t mantissa = 0;
    const char *whole_end = add_digits(digits, end, &mantissa);
    const char *fraction = whole_end + (whole_end < end && *whole_end == point);
    const char *at = add_digits(fraction, end, &mantissa);
    if (whole_end == digits || at - digits > max_short_size || (at < end && tsg_lower(*at) == 'e'))
        return scan_long_number(text, end, point, value);
    const double size = (double)(int64_t)mantissa / powers_of_ten[at - fraction];
    *value = negative ? -size : size;
    return at;
}

const char *tsg_scan_integer(const char *text, const char *end, int64_t *value)
{
    bool negative = false;
    const char *at = scan_sign(text, end, &negative);
    if (at == end || !tsg_is_digit(*at))
        return nullptr;
    int64_t sum = 0;
    for (; at < end && tsg_is_digit(*at); at++)
        if (ckd_mul(&sum, sum, 10) || ckd_add(&sum, sum, negative ? '0' - *at : *at - '0'))
            return nullptr;
    *value = sum;
    return at;
}
