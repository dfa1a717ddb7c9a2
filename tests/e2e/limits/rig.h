/* The tests of docs/limits.md that need no server. Each goes just past a limit, or far past it,
 * with the optimised build under a cap near what the refusal needs. */
#pragma once

#include "tests/e2e/debug_rig.h"

#define LIMIT_SUITE(name) \
    TestSuite(name, .init = limit_setup, .fini = darn_teardown, .timeout = 120)

enum { SMALL_CAP_MEGABYTES = 64, CAP_SECONDS = 10 };

/* This includes darn_setup(), and sets the small cap. */
static inline void limit_setup(void) {
    darn_setup();
    darn_cap(SMALL_CAP_MEGABYTES, CAP_SECONDS);
}

/* Allows so much for data, beside the small cap. */
static inline void allow_megabytes(unsigned megabytes) {
    darn_cap(SMALL_CAP_MEGABYTES + megabytes, CAP_SECONDS);
}
