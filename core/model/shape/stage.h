/* What darn must know of one stage of a job. */
#pragma once

#include "core/base/encoding/schema.h"
#include "core/model/combiner.h"

enum reducer { REDUCE_NONE, REDUCE_KEYS, REDUCE_PARTITION };

/* A function has changed only if both digests have: its bytecode also follows the locals around it,
 * and its text also follows comments. They are 0 if there is no function. */
struct function_digest {
    uint64_t code, text;
};

struct stage_shape {
    bool lacks_map; /* It emits the results of the stage before as they are. */
    enum combiner combiner;
    struct function_digest combine, order_by;
    bool has_order;
    uint64_t top; /* How many of a key's values are kept, or 0 for all. */
    enum reducer reducer;
    bool is_join; /* Its right side is the job's first input. */
    bool has_finish;
    uint64_t code; /* A digest of all that its functions can reach. */
};
DEFINE_LIST(stage_shape_list, struct stage_shape);
extern const struct schema stage_shape_schema;

/* Whether its map emits the sorting keys of key.h. It then has no combiner. */
static inline bool stage_sorts_values(const struct stage_shape *stage) {
    return stage->has_order || stage->top > 0;
}

/* Whether it only adds up the results of the stage before. Their order then has no effect, so it
 * reads them where they lie, without a handover. */
static inline bool stage_only_totals(const struct stage_shape *stage) {
    return stage->lacks_map && stage->combiner != COMBINE_NONE &&
           stage->combiner != COMBINE_FUNCTION;
}

static inline bool stage_groups(const struct stage_shape *stage) {
    return stage->combiner != COMBINE_NONE || stage->reducer != REDUCE_NONE ||
           stage_sorts_values(stage);
}
