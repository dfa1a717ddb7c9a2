/* A sum of bounded size, held as parts that add up to it exactly. It refuses a number that it
 * cannot take exactly; that number starts another subtotal, and a `struct total` adds them all. */
#pragma once

#include "core/base/encoding/datum.h"

enum { SUBTOTAL_FLOATS = 3 };

/* A zeroed one is empty. */
struct subtotal {
    int64_t integer;
    double floats[SUBTOTAL_FLOATS]; /* Each collects the rounding errors of the one before. */
};

/* Leaves the subtotal as it was if it returns false. */
static inline bool subtotal_add(struct subtotal *subtotal, const struct datum *number) {
    struct subtotal next = *subtotal;
    if (number->kind == DATUM_INTEGER) {
        if (__builtin_add_overflow(next.integer, number->integer, &next.integer)) return false;
    } else {
        /* Knuth's two-sum. An overflow or an infinity makes the error NaN, which is not 0. */
        double error = number->real;
        for (int i = 0; i < SUBTOTAL_FLOATS; i++) {
            double sum = next.floats[i] + error;
            double taken = sum - next.floats[i];
            error = (next.floats[i] - (sum - taken)) + (error - taken);
            next.floats[i] = sum;
        }
        if (error != 0) return false;
    }
    *subtotal = next;
    return true;
}
