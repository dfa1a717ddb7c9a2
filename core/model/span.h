/* How long the calls took that a job has wrapped in darn.span(). */
#pragma once

#include "core/base/encoding/schema.h"

struct span {
    uint64_t start_ns; /* On the host's steady clock. */
    uint64_t duration_ns;
};
DEFINE_LIST(span_list, struct span);

/* All of an attempt's spans of one name. */
struct span_total {
    const char *name;
    uint64_t calls, total_ns, longest_ns;
    struct span_list examples; /* The first few, and then the longest. */
};
DEFINE_LIST(span_total_list, struct span_total);
extern const struct schema span_total_schema;
