#pragma once

#include "core/task/shuffle/pair.h"

/* Sorts by key, keeping equal keys in order. `scratch` has room for `count` pairs. The heads of
 * long keys are left holding some later part of the key. */
void pair_sort(struct pair *pairs, struct pair *scratch, size_t count, const char *log);
