/* A question to job code that stands still, in a replay or on a worker, and its answer. */
#pragma once

#include "core/base/halt.h"

enum probe_verb {
    PROBE_STACK,
    PROBE_VARIABLES, /* Of `frame`. */
    PROBE_EVALUATE,  /* `text`, an expression or statements, with the variables of `frame`. */
    /* These let the code run on. */
    PROBE_STEP,
    PROBE_NEXT,
    PROBE_FINISH,
    PROBE_CONTINUE,
};

struct probe {
    enum probe_verb verb;
    uint32_t frame; /* From 0, the innermost. */
    const char *text;
};
extern const struct schema probe_schema;

static inline bool probe_lets_run(const struct probe *probe) {
    return probe->verb >= PROBE_STEP;
}

struct sight {
    bool is_stopped;  /* False if the code ran on, and has not stopped again. */
    bool is_stepping; /* It runs, on a step that may yet stop. */
    uint32_t version;
    struct stack_frame_list stack;
    struct variable_list variables;
    struct slice text; /* The values of an expression, or why the probe failed. */
    bool failed;
};
extern const struct schema sight_schema;
