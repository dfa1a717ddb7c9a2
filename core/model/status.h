/* What a master tells users about its run. The field names are those of `--json`. */
#pragma once

#include "core/model/halt.h"

#define STATE_RUNNING "running"
#define STATE_PAUSED "paused"
#define STATE_INTERRUPTED "interrupted" /* There is work to do, and no command asks for it. */
#define STATE_HELD "held"
#define STATE_FAILED "failed"
#define STATE_CANCELLED "cancelled"
#define STATE_DONE "done"

struct version_share {
    uint32_t version;
    uint64_t done;
};
DEFINE_LIST(version_share_list, struct version_share);

/* read = done + filtered + parked + skipped, and counts only what has been stored. */
struct phase_status {
    const char *name;
    uint32_t number;  /* See phase.h. */
    const char *unit; /* See shape_unit(). */
    uint64_t read, done, filtered, parked, skipped;
    uint64_t in_progress; /* Records read by tasks that have not reported yet. */
    double fraction;      /* From 0 to 1, those tasks included. */
    uint32_t tasks, finished_tasks, parked_tasks;
    struct version_share_list versions; /* Those that did any of it, oldest first. */
};
DEFINE_LIST(phase_status_list, struct phase_status);

struct node_status {
    const char *name;
    uint32_t pid;
    uint32_t executor_pid;   /* 0 until it has reported one. */
    const char *task;        /* As in "map 3"; "" when idle. */
    uint32_t version;        /* Of that task. */
    const char *paused_at;   /* The event at which that task waits for the user, or "". */
    const char *host;        /* "" in a local run. */
    struct text_list labels; /* Each is KEY=VALUE. */
};
DEFINE_LIST(node_status_list, struct node_status);

struct run_status {
    const char *id;
    const char *token;
    const char *crew; /* See crew_kind_name(). */
    const char *state;
    const char *phase; /* The current one, which `phases` may not list; "" after the last. */
    const char *job;
    uint32_t version;
    uint64_t started_ms, ended_ms;
    bool detached;
    bool waits_for_workers;    /* It is running, and none has joined. */
    const char *crew_note;     /* Why Slurm or YARN has not given every worker, or "". */
    bool fails_on_error;       /* --on-error is fail. */
    bool in_outage;            /* It is held early, since an outside service keeps failing. */
    const char *hold_reason;   /* For that, if there is more to say. */
    const char *failure;       /* Why the state is "failed", and what to do. */
    uint64_t sample;           /* As given to --sample, or 0. */
    const char *output;        /* As given to -o, or "". */
    const char *rejects;       /* The file of skipped records, or "". */
    uint64_t guarded_formulas; /* Cells of a CSV result that were given an apostrophe. */
    uint64_t log_bytes;
    uint64_t printed_bytes;  /* The part of the log that job code wrote. */
    uint64_t event_revision; /* Changes whenever an event does. */
    struct node_status master;
    struct node_status_list workers;
    struct phase_status_list phases; /* Those that the job has. */
    struct packed counters;          /* A map from name to total. */
};
extern const struct schema run_status_schema;

struct event_record {
    const char *file;  /* "" for an item, key or partition. */
    uint64_t line;     /* From 1; without a file, the record's number in its list or partition. */
    struct slice text; /* The line, or the item or key as TSV shows it. */
    struct slice message;
};
DEFINE_LIST(event_record_list, struct event_record);
extern const struct schema event_record_schema;

struct event_status {
    const char *id;   /* As in "E1". */
    const char *kind; /* See halt_kind_name(). */
    const char *phase;
    const char *unit; /* Of that phase. */
    const char *site; /* See site_name(). */
    uint32_t version; /* The last in which it happened. */
    uint64_t count;   /* Records now parked; for a breakpoint, its hits. */
    uint32_t tasks;   /* Tasks now parked, having failed outside any record. */
    uint64_t skipped;
    uint32_t paused; /* Tasks now waiting at this breakpoint. */
    struct slice message;
    struct stack_frame_list stack;
    struct event_record_list records; /* The first parked ones in input order, else the skipped. */
};
DEFINE_LIST(event_status_list, struct event_status);
extern const struct schema event_status_schema;
