#include "core/base/exact_sum.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7ff, UNITS_BIT = 1074 };

static void add_shifted(struct exact_sum *sum, uint64_t magnitude, unsigned shift, bool negative) {
    uint128 shifted = (uint128)magnitude << (shift % 64);
    __int128 low = (uint64_t)shifted;
    __int128 high = (uint64_t)(shifted >> 64);
    sum->digits[shift / 64] += negative ? -low : low;
    sum->digits[shift / 64 + 1] += negative ? -high : high;
}

void exact_sum_add_float(struct exact_sum *sum, double value) {
    if (!isfinite(value)) {
        sum->infinities += value;
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t leading_one = (uint64_t)1 << FRACTION_BITS;
    uint64_t fraction = bits & (leading_one - 1);
    unsigned exponent = (bits >> FRACTION_BITS) & EXPONENT_MASK;
    if (exponent == 0) {
        add_shifted(sum, fraction, 0, value < 0);
    } else {
        add_shifted(sum, leading_one | fraction, exponent - 1, value < 0);
    }
}

void exact_sum_add_integer(struct exact_sum *sum, __int128 value) {
    uint128 magnitude = value < 0 ? -(uint128)value : (uint128)value;
    add_shifted(sum, (uint64_t)magnitude, UNITS_BIT, value < 0);
    add_shifted(sum, (uint64_t)(magnitude >> 64), UNITS_BIT + 64, value < 0);
}

/* Carries the sum, or its negation, into `digits`. False if that is below zero. */
static bool carry_into(uint64_t *digits, const struct exact_sum *sum, bool negate) {
    __int128 carry = 0;
    for (int i = 0; i < EXACT_SUM_DIGITS; i++) {
        carry += negate ? -sum->digits[i] : sum->digits[i];
        digits[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return carry >= 0;
}

double exact_sum_round(const struct exact_sum *sum) {
    /* The sign of a NaN depends on the machine and on the order of the operands. */
    if (isnan(sum->infinities)) return NAN;
    if (isinf(sum->infinities)) return sum->infinities;

    uint64_t digits[EXACT_SUM_DIGITS];
    bool negative = !carry_into(digits, sum, false);
    if (negative) carry_into(digits, sum, true);
    int top = EXACT_SUM_DIGITS - 1;
    while (top > 1 && digits[top] == 0) top--;

    /* Two digits hold more bits than a float, so the rest matter only to break a tie. */
    uint128 leading = (uint128)digits[top] << 64 | digits[top - 1];
    for (int i = 0; i < top - 1; i++) leading |= digits[i] != 0;
    double magnitude = ldexp((double)leading, 64 * (top - 1) - UNITS_BIT);
    return negative ? -magnitude : magnitude;
}
