/* A seeded generator, so that a failing property test fails the same way again. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

/* Any state is a good seed: `struct random random = {seed};`. */
struct random {
    uint64_t state;
};

uint64_t random_next(struct random *random);
/* From 0 to `bound` - 1. `bound` must not be 0. */
uint64_t random_below(struct random *random, uint64_t bound);
/* From `low` to `high`, both included. */
uint64_t random_between(struct random *random, uint64_t low, uint64_t high);
bool random_one_in(struct random *random, uint64_t odds);
/* Every bit length is equally likely, so that small numbers come up as well as huge ones. */
int64_t random_integer(struct random *random);
/* Appends `count` bytes drawn from `alphabet`, or from all 256 if it is empty. */
void random_append(struct random *random, struct buffer *out, size_t count, struct slice alphabet);
