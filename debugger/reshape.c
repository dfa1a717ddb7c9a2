#include "debugger/reshape.h"

static bool items_differ(const struct job_shape *a, const struct job_shape *b) {
    return a->input != b->input || a->first != b->first || a->item_count != b->item_count ||
           a->items_digest != b->items_digest;
}

static bool combiners_differ(const struct job_shape *a, const struct job_shape *b) {
    return a->combiner != b->combiner ||
           (a->combiner_code != b->combiner_code && a->combiner_text != b->combiner_text);
}

/* Values without keys pass only into reduce_partition. */
static bool groupings_differ(const struct job_shape *a, const struct job_shape *b) {
    return shape_groups(a) != shape_groups(b) ||
           (a->reducer == REDUCE_PARTITION) != (b->reducer == REDUCE_PARTITION);
}

struct reshaping reshaping_between(const struct job_shape *before, const struct job_shape *after) {
    if (items_differ(before, after)) return (struct reshaping){PHASE_MAP, "the input", true};
    if (!slice_equal(before->contains, after->contains)) {
        return (struct reshaping){PHASE_MAP, "the input's filter", false};
    }
    if (combiners_differ(before, after))
        return (struct reshaping){PHASE_MAP, "the combiner", false};
    if (groupings_differ(before, after))
        return (struct reshaping){PHASE_MAP, "the grouping", false};
    if (before->reducer != after->reducer) {
        return (struct reshaping){PHASE_REDUCE, "whether there is a reduce", false};
    }
    if (before->has_finish != after->has_finish) {
        return (struct reshaping){PHASE_FINISH, "whether there is a finish", false};
    }
    return (struct reshaping){PHASE_COUNT, NULL, false};
}
