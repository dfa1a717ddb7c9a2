/* Passes over lines in bulk, without stopping at each. */
#pragma once

#include "core/base/slice.h"

#include <stdint.h>

enum { SCAN_PADDING_BYTES = 64 };

struct scan {
    uint64_t line_count;
    size_t line_bytes; /* Of those lines, with their terminators. */
    const char *match; /* Where the needle begins in the line after them, if it was seen there. */
};

/* Measures the whole lines at the front of `bytes`: at most `limit`, and only those before the
 * first in which `needle` begins. An empty needle is never found. SCAN_PADDING_BYTES must be
 * readable after `bytes`. */
struct scan scan_lines(struct slice bytes, char terminator, struct slice needle, uint64_t limit);
