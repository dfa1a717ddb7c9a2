/* An attempt's *output* is some *runs*, each cut into partitions, each stored as *chunks*. */
#pragma once

#include "core/base/encoding/schema.h"

struct chunk_name {
    uint64_t output;
    uint32_t run;
    uint32_t partition;
    uint32_t index;
};
extern const struct schema chunk_name_schema;

static inline int chunk_names_compare(struct chunk_name one, struct chunk_name other) {
    if (one.output != other.output) return one.output < other.output ? -1 : 1;
    if (one.run != other.run) return one.run < other.run ? -1 : 1;
    if (one.partition != other.partition) return one.partition < other.partition ? -1 : 1;
    return (one.index > other.index) - (one.index < other.index);
}

static inline bool chunk_names_equal(struct chunk_name one, struct chunk_name other) {
    return chunk_names_compare(one, other) == 0;
}

/* One output that a task reads. */
struct feed {
    uint64_t output;
    uint32_t holder; /* The worker that has it. */
    uint32_t run_count;
    uint32_t split;    /* That made it. */
    const char *input; /* The name of the input that the split read, or "". */
};
DEFINE_LIST(feed_list, struct feed);
extern const struct schema feed_schema;

/* A record's rank in its phase: its split, then its number within the split. */
enum { POSITION_RECORD_BITS = 40 };

static inline uint64_t position_of(uint32_t split, uint64_t record) {
    return (uint64_t)split << POSITION_RECORD_BITS | record;
}

static inline uint32_t position_split(uint64_t position) {
    return (uint32_t)(position >> POSITION_RECORD_BITS);
}
