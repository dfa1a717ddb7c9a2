/* What darn must know of a job without running it. */
#pragma once

#include "core/model/phase.h"
#include "core/model/shape/input.h"
#include "core/model/shape/output.h"
#include "core/model/shape/stage.h"

/* It has an input and a stage at least. Only inputs that read files can be several. */
struct job_shape {
    struct input_shape_list inputs; /* In the order in which they are read. */
    struct stage_shape_list stages;
    struct output_shape output;
    double http_rate; /* Requests a second for the whole run; 0 for no limit. */
};
extern const struct schema job_shape_schema;

/* Which of a job's functions one Lua state runs. */
struct job_part {
    uint32_t stage;
    const char *input; /* In the first phase, the name of the one that it reads. Otherwise "". */
};

static inline bool shape_reads_files(const struct job_shape *shape) {
    return input_reads_files(&shape->inputs.items[0]);
}

/* Whether the phase's records come from files. */
static inline bool shape_reads_files_in(const struct job_shape *shape, uint32_t phase) {
    return phase == FIRST_PHASE && shape_reads_files(shape);
}

static inline uint32_t shape_phase_count(const struct job_shape *shape) {
    return (uint32_t)shape->stages.count * PHASE_KIND_COUNT;
}

/* NULL if there is none of that name. */
const struct input_shape *shape_input(const struct job_shape *shape, const char *name);
/* The stage that `phase` belongs to; an empty one if a later version has dropped it. */
const struct stage_shape *shape_stage_of(const struct job_shape *shape, uint32_t phase);
/* Whether the phase emits the sorting keys of key.h. */
bool shape_has_sorting_keys(const struct job_shape *shape, uint32_t phase);
/* What the phase counts, in the singular: "record", "key", "partition", "row" or "call". */
const char *shape_unit(const struct job_shape *shape, uint32_t phase);
