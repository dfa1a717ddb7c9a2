/* A sum of floats with no rounding until it is read. A zeroed one is 0. */
#pragma once

/* Counts units of 2^-1074, the smallest float, in digits of base 2^64. Floats span 33 digits and
 * carries one more. Each digit is twice that wide, so that carrying can wait until the end. */
enum { EXACT_SUM_DIGITS = 34 };

struct exact_sum {
    __int128 digits[EXACT_SUM_DIGITS];
    double infinities; /* Their sum: 0, an infinity or NaN. */
};

void exact_sum_add_float(struct exact_sum *sum, double value);
void exact_sum_add_integer(struct exact_sum *sum, __int128 value);
/* The nearest float, or the even one of two. Zero is positive. */
double exact_sum_round(const struct exact_sum *sum);
