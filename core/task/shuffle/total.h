/* The built-in combiners. A total is exact, so it does not depend on the order or grouping of its
 * parts: integers are added in 128 bits, and floats are rounded once, at the end. Between an
 * integer and an equal float, "min" and "max" choose the integer. */
#pragma once

#include "core/base/encoding/datum.h"
#include "core/model/combiner.h"

struct total *total_create(enum combiner combiner);
void total_free(struct total *total);

void total_clear(struct total *total);
/* Adds the value of an entry that a collector wrote under the same combiner. */
void total_add_stored(struct total *total, struct slice stored);
/* A sum is a float if any part was. False if a sum of integers lies beyond 64 bits. */
bool total_value(const struct total *total, struct datum *value);
