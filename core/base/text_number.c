/* Integers and floats as text. Results hold millions of them, so printf is only a fallback. */
#include "core/base/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    UINT64_DIGITS = 20,
    FRACTION_BITS = DBL_MANT_DIG - 1,
    LOWEST_PLAIN_EXPONENT = -4,
    HIGHEST_PLAIN_EXPONENT = 15,
};

/* The value digits * 10^exponent. */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* Writes backwards from `end`. */
static struct slice spell(uint64_t number, char *end) {
    char *start = end;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return (struct slice){start, (size_t)(end - start)};
}

void text_append_integer(struct buffer *out, int64_t number) {
    char room[UINT64_DIGITS];
    if (number < 0) buffer_append_byte(out, '-');
    uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    buffer_append_slice(out, spell(magnitude, room + sizeof room));
}

static unsigned __int128 power_of_five(int exponent) {
    unsigned __int128 power = 1;
    for (unsigned __int128 square = 5; exponent > 0; exponent /= 2, square *= square) {
        if (exponent % 2) power *= square;
    }
    return power;
}

/* Scales the number to 17 or 18 digits, finds the integers that lie nearer to it than to the
 * neighbouring floats, and drops digits while one of them remains. From 2^-48 up to 2^53 every step
 * is exact in 128 bits. */
static struct decimal shortest_by_arithmetic(double number) {
    int binary_exponent;
    uint64_t mantissa = (uint64_t)(frexp(number, &binary_exponent) * 0x1p53);
    int scale = DBL_DECIMAL_DIG - 1 - (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));

    /* These are in fixed point, with `shift` bits of fraction. */
    int shift = DBL_MANT_DIG + 2 - binary_exponent - scale;
    unsigned __int128 quarter_gap = power_of_five(scale);
    unsigned __int128 exact = quarter_gap * mantissa * 4;
    bool gap_below_is_half = mantissa == (uint64_t)1 << FRACTION_BITS;
    uint64_t too_low = (uint64_t)((exact - quarter_gap * (gap_below_is_half ? 1 : 2)) >> shift);
    uint64_t highest = (uint64_t)((exact + quarter_gap * 2) >> shift);

    struct decimal result = {(uint64_t)(exact >> shift), -scale};
    uint64_t unit = 1;
    for (; too_low / 10 < highest / 10; too_low /= 10, highest /= 10, unit *= 10) {
        result = (struct decimal){result.digits / 10, result.exponent + 1};
    }
    unsigned __int128 halfway = (unsigned __int128)((2 * result.digits + 1) * unit) << (shift - 1);
    bool rounds_up = exact > halfway || (exact == halfway && result.digits % 2);
    if (result.digits == too_low || (rounds_up && result.digits < highest)) result.digits++;
    return result;
}

/* Takes only digits from printf, whose decimal point depends on the locale. */
static struct decimal round_to(double number, int digit_count) {
    char text[48];
    snprintf(text, sizeof text, "%.*e", digit_count - 1, number);
    struct decimal result = {0};
    const char *at = text;
    for (; *at != 'e'; at++) {
        if (*at >= '0' && *at <= '9') result.digits = result.digits * 10 + (uint64_t)(*at - '0');
    }
    result.exponent = (int)strtol(at + 1, NULL, 10) - (digit_count - 1);
    return result;
}

static bool reads_back(struct decimal decimal, double number) {
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL) == number;
}

static struct decimal shortest_by_trial(double number) {
    for (int count = number < DBL_MIN ? 1 : DBL_DIG; count < DBL_DECIMAL_DIG; count++) {
        struct decimal decimal = round_to(number, count);
        if (reads_back(decimal, number)) return decimal;
        /* A power of two has more room above it than below, so the farther choice may fit. */
        decimal.digits++;
        if (reads_back(decimal, number)) return decimal;
    }
    return round_to(number, DBL_DECIMAL_DIG);
}

static struct decimal shortest(double number) {
    bool is_ordinary = number >= 0x1p-48 && number < 0x1p53;
    if (is_ordinary && number == (double)(int64_t)number) {
        return (struct decimal){(uint64_t)number, 0};
    }
    struct decimal result =
        is_ordinary ? shortest_by_arithmetic(number) : shortest_by_trial(number);
    for (; result.digits % 10 == 0; result.digits /= 10) result.exponent++;
    return result;
}

static void append_zeros(struct buffer *out, int count) {
    for (int i = 0; i < count; i++) buffer_append_byte(out, '0');
}

static void append_with_point(struct buffer *out, struct slice digits, size_t whole_count) {
    buffer_append(out, digits.data, whole_count);
    if (digits.size > whole_count) buffer_append_byte(out, '.');
    buffer_append_slice(out, slice_after(digits, whole_count));
}

static void append_decimal(struct buffer *out, struct decimal decimal) {
    char room[UINT64_DIGITS];
    struct slice digits = spell(decimal.digits, room + sizeof room);
    int leading_exponent = decimal.exponent + (int)digits.size - 1;
    if (leading_exponent < LOWEST_PLAIN_EXPONENT || leading_exponent > HIGHEST_PLAIN_EXPONENT) {
        append_with_point(out, digits, 1);
        buffer_format(out, "e%+03d", leading_exponent);
    } else if (leading_exponent < 0) {
        buffer_append_text(out, "0.");
        append_zeros(out, -leading_exponent - 1);
        buffer_append_slice(out, digits);
    } else if (decimal.exponent < 0) {
        append_with_point(out, digits, (size_t)leading_exponent + 1);
    } else {
        buffer_append_slice(out, digits);
        append_zeros(out, decimal.exponent);
        buffer_append_text(out, ".0");
    }
}

void text_append_float(struct buffer *out, double number) {
    if (isnan(number)) {
        buffer_append_text(out, "nan");
        return;
    }
    if (signbit(number)) buffer_append_byte(out, '-');
    if (isinf(number)) {
        buffer_append_text(out, "inf");
    } else {
        append_decimal(out, number == 0 ? (struct decimal){0} : shortest(fabs(number)));
    }
}
