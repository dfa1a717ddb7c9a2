/* Where a replay stands, and how far that can be trusted. */
#pragma once

#include "core/model/status.h"

enum standing {
    /* Job code stands still, and can be probed. */
    AT_HALT, /* Before its stack unwinds. The call fails however it is resumed. */
    AT_HIT,  /* Where the run hit a breakpoint. */
    AT_BREAKPOINT,
    AT_STEP,
    AT_INTERRUPT,
    AT_STALL, /* In a record that timed out in the run, and does not end here either. */
    /* No job code is running. */
    AT_SNAPSHOT, /* The stack and variables are those that the run kept. */
    AT_DEATH,    /* The replay's process is gone. */
    AT_OBSTACLE, /* The records cannot be had, or C modules are not yet allowed. */
    AT_END,
    AT_LARGE, /* A task that was paused runs on. */
};

static inline bool standing_is_live(enum standing standing) {
    return standing < AT_SNAPSHOT;
}

enum fidelity {
    FIDELITY_UNJUDGED, /* The run kept nothing to compare this with. */
    FIDELITY_MATCHED,
    FIDELITY_DIVERGED,
    FIDELITY_SNAPSHOT_ONLY,
    FIDELITY_IN_PLACE, /* It is the task itself. */
};

/* As in "snapshot only". */
const char *fidelity_name(enum fidelity fidelity);

struct standpoint {
    enum standing standing;
    enum fidelity fidelity;
    const char *reason; /* For the fidelity, a death or an obstacle: a clause, or "". */
    /* The stack and its variables. At the end, only the message of the last record that halted. */
    struct halt halt;
    uint32_t version;
    uint32_t breakpoint;
    bool has_record;
    struct event_record record;
    uint64_t number;            /* Among the event's incidents, from 1; 0 if it is none of them. */
    struct text_list c_modules; /* Those that the replay waits to be allowed. */
};
extern const struct schema standpoint_schema;

/* Counts the records in scope that have ended. */
struct replay_tally {
    uint64_t done, halted;
    uint64_t mended; /* Of those done, the ones that halted in the run. */
};

/* What the records in scope have emitted, as rows of TSV. */
struct replay_output {
    struct slice rows; /* Of the records that are done. */
    uint64_t count;
    bool is_cut_short;    /* Later rows were only counted. */
    struct slice pending; /* Of the record under way; it takes them back if it halts. */
};
