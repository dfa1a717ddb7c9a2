/* A *halt* is job code stopping short. Halts with one signature make one event. */
#pragma once

#include "core/base/encoding/schema.h"

enum halt_kind {
    HALT_ERROR,
    HALT_TIMEOUT,
    HALT_MEMORY,
    HALT_CRASH, /* The executor died. */
    HALT_INPUT, /* A file or record could not be read. */
    HALT_BREAKPOINT,
    HALT_UNJOURNALLED, /* A replay made a call that its journal cannot answer. */
    HALT_TABLE,        /* The output table refused a row, or could not be filled. */
};

/* What was running. */
enum site {
    SITE_LOAD,
    SITE_SETUP,
    SITE_MAP,
    SITE_COMBINE,
    SITE_REDUCE,
    SITE_FINISH,
    SITE_TEARDOWN,
    SITE_ORDER, /* It runs inside map's emit, so its halts are map's. */
    SITE_TABLE, /* No function of the job, but the filling of its output table. */
};

const char *halt_kind_name(enum halt_kind kind);
const char *site_name(enum site site);

enum { STACK_FRAME_LIMIT = 32, HALT_MESSAGE_LIMIT_BYTES = 2000 };

struct stack_frame {
    const char *file; /* "" for a C function. */
    uint32_t line;
    const char *function; /* As in "job.map", "parse" or "?". */
};
DEFINE_LIST(stack_frame_list, struct stack_frame);
extern const struct schema stack_frame_schema;

/* A local or upvalue as text: bounded, free of addresses and secrets, and made without running job
 * code, so that a faithful replay gives the same. */
struct variable {
    uint32_t frame; /* From 0, the innermost. */
    const char *name;
    bool is_upvalue;
    struct slice value;
};
DEFINE_LIST(variable_list, struct variable);
extern const struct schema variable_schema;

struct halt {
    enum halt_kind kind;
    enum site site;
    uint64_t signature;
    struct slice message;           /* As in "jobs/polls.lua:9: attempt to compare…". */
    struct stack_frame_list stack;  /* Innermost first, without darn's own frames. */
    struct variable_list variables; /* Its *snapshot*, which comes with the stack. */
};
extern const struct schema halt_schema;

/* A halt that has no stack, so that `label` alone tells it from others of its kind and site. */
struct halt halt_without_stack(enum halt_kind kind, enum site site, const char *label,
                               const char *message);

struct counter {
    const char *name;
    int64_t value;
};
DEFINE_LIST(counter_list, struct counter);
extern const struct schema counter_schema;
