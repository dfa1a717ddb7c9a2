/* A question to job code that stands still, in a replay or on a worker, and its answer. */
#pragma once

#include "core/model/halt.h"

enum probe_verb {
    PROBE_STACK,
    PROBE_VARIABLES, /* Of `frame`. */
    PROBE_EVALUATE,  /* `text`, an expression or statements, with the variables of `frame`. */
    PROBE_BRANCHES,  /* The entries of `table` from `first` on, or the variables of `frame`. */
    PROBE_ASSIGN,    /* Gives entry `first` of `table` the value of `text`, as its one branch. */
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
    uint32_t table; /* The handle of a branch, or 0. */
    uint32_t first; /* From 0. */
};
extern const struct schema probe_schema;

static inline bool probe_lets_run(const struct probe *probe) {
    return probe->verb >= PROBE_STEP;
}

enum { BRANCH_PAGE = 1000, BRANCH_LIMIT = 100000 }; /* For one probe, and for one table. */

/* A value in the tree of a frame's variables. */
struct branch {
    struct slice name; /* A variable's, or a key as in `votes`, `[1]` or `["a b"]`. */
    struct slice value;
    const char *type; /* As Lua calls it; "" in a snapshot. */
    bool is_upvalue;
    uint32_t handle; /* For a table with entries, until the code runs on; else 0. */
    uint32_t entry_count;
};
DEFINE_LIST(branch_list, struct branch);

struct sight {
    bool is_stopped;  /* False if the code ran on, and has not stopped again. */
    bool is_stepping; /* It runs, on a step that may yet stop. */
    uint32_t version;
    struct stack_frame_list stack;
    struct variable_list variables;
    struct branch_list branches; /* Also one for each value of an expression, without a name. */
    struct slice text;           /* The values of an expression, or why the probe failed. */
    bool failed;
};
extern const struct schema sight_schema;
