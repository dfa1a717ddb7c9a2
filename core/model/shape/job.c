#include "core/model/shape/job.h"

DEFINE_SCHEMA(job_shape, FIELD_LIST_OF(job_shape, inputs, input_shape),
              FIELD_LIST_OF(job_shape, stages, stage_shape),
              FIELD_STRUCT_OF(job_shape, output, output_shape), FIELD(job_shape, http_rate));

const struct input_shape *shape_input(const struct job_shape *shape, const char *name) {
    LIST_EACH (input, &shape->inputs) {
        if (strcmp(input->name, name) == 0) return input;
    }
    return NULL;
}

const struct stage_shape *shape_stage_of(const struct job_shape *shape, uint32_t phase) {
    static const struct stage_shape DROPPED = {0};
    uint32_t stage = phase_stage(phase);
    return stage < shape->stages.count ? &shape->stages.items[stage] : &DROPPED;
}

bool shape_has_sorting_keys(const struct job_shape *shape, uint32_t phase) {
    return phase_kind(phase) == PHASE_MAP && stage_sorts_values(shape_stage_of(shape, phase));
}

const char *shape_unit(const struct job_shape *shape, uint32_t phase) {
    if (phase_kind(phase) == PHASE_FINISH) return "call";
    if (phase_kind(phase) == PHASE_LOAD) return "row";
    if (phase_kind(phase) != PHASE_REDUCE) return "record";
    return shape_stage_of(shape, phase)->reducer == REDUCE_PARTITION ? "partition" : "key";
}
