/* Cuts text into fields, a batch at a time. */
#pragma once

#include "core/base/slice.h"

enum { FIELD_BATCH = 64 };

/* Set the first two members. An empty `separator` means runs of ASCII white space, and then no
 * field is empty. Any other is matched exactly, and n of them make n + 1 fields. */
struct field_cutter {
    struct slice rest;
    struct slice separator;
    bool is_finished;
};

/* Returns how many fields it wrote, which may be none. Call it until `is_finished`. */
size_t fields_cut(struct field_cutter *cutter, struct slice fields[FIELD_BATCH]);
