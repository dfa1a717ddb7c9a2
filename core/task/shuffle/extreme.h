/* The choice that "min" and "max" make. It is a total order, so grouping cannot change the result.
 */
#pragma once

#include "core/base/encoding/datum.h"
#include "core/model/combiner.h"

#include <math.h>

/* Compares without rounding the integer. */
static inline int extreme_compare_mixed(int64_t integer, double real) {
    if (real >= 0x1p63) return -1;
    if (real < -0x1p63) return 1;
    int64_t whole = (int64_t)real;
    if (integer != whole) return integer < whole ? -1 : 1;
    return ((double)whole > real) - ((double)whole < real);
}

/* Whether the number `candidate` displaces `best`. An integer displaces an equal float, and -0.0
 * counts as less than 0.0. */
static inline bool extreme_displaces(enum combiner combiner, const struct datum *candidate,
                                     const struct datum *best) {
    int wanted = combiner == COMBINE_MIN ? -1 : 1;
    if (candidate->kind == DATUM_INTEGER && best->kind == DATUM_INTEGER)
        return wanted < 0 ? candidate->integer < best->integer : candidate->integer > best->integer;
    if (candidate->kind == DATUM_INTEGER)
        return extreme_compare_mixed(candidate->integer, best->real) != -wanted;
    if (best->kind == DATUM_INTEGER)
        return extreme_compare_mixed(best->integer, candidate->real) == -wanted;
    if (candidate->real == best->real) return (signbit(candidate->real) ? -1 : 1) == wanted;
    return wanted < 0 ? candidate->real < best->real : candidate->real > best->real;
}
