/* What a master, its workers and their executors say to each other. */
#pragma once

#include "core/model/breakpoint.h"
#include "core/model/chunk.h"
#include "core/model/halt.h"
#include "core/model/run.h"
#include "core/model/version.h"

enum { WORKER_NAME_LIMIT = 64 };

bool worker_name_check(const char *name, struct error *err);

/* A guest's first words, on each connection to its master. */
struct arrival {
    const char *name, *host;
    const char *instance; /* Tells a guest that comes back from another with its name. */
    uint32_t pid;
    struct text_list labels; /* Each is KEY=VALUE. */
};
extern const struct schema arrival_schema;

/* A guest looks for a master that it has lost for this many times the run's grace period. */
enum { GRACES_OF_PATIENCE = 10 };

struct welcome {
    uint32_t worker;
    const char *token; /* The run's. */
    uint64_t silence_ms, patience_ms;
    const char *rival; /* If not empty, who has the name already. The master then hangs up. */
};
extern const struct schema welcome_schema;

/* An attempt that a guest has kept while it had no master. */
struct tenure {
    uint64_t attempt; /* 0 if there is none. */
    uint32_t phase, split;
    uint64_t basis; /* The assignment's. */
};

struct join {
    uint32_t worker; /* 0 is the master's own. */
    uint32_t epoch;  /* Of the master that started it. */
    const char *address;
    struct number_list outputs; /* All that it holds whole. */
    const char *obstacle;       /* If not empty, why it cannot work. */
    struct tenure tenure;
};
extern const struct schema join_schema;

/* Which attempts send a journal that is not small. One that fails as a whole always does. */
enum journal_appetite { JOURNALS_ALL, JOURNALS_WITH_HALTS, JOURNALS_WITH_SNAPSHOTS };

/* Where a pledge's row in darn_commits is. */
struct commit_site {
    const char *table;
    /* A secret or environment variable holds the target, or else perhaps its password. */
    const char *target_name, *target, *password_name;
};
extern const struct schema commit_site_schema;

/* A task is parked when this many of its transactions in a row come to nothing. */
enum { SETBACK_LIMIT = 8 };

/* All that an executor needs for one attempt; it remembers nothing from the last. */
struct assignment {
    uint64_t attempt;
    uint64_t basis; /* Unless 0, a digest by which a later master can take the attempt over. */
    uint32_t phase;
    uint32_t split, split_count;
    uint64_t begin, end; /* Records of the task. It may end sooner, unless it recomputes. */
    bool recomputes;
    bool alone;
    bool cautious;
    uint32_t condemned; /* If not 0, record `begin` is parked for this cause of death, unrun. */
    struct number_list excluded; /* Ordinals in the split, rising, of records to leave out. */
    bool is_retry;
    struct slice retried; /* The task's records, as parked.h writes them. */

    const char *run_token;
    /* For PostgreSQL; see `struct stretch_terms`. */
    bool is_trial, takes_turns, checks_each_record;
    uint32_t setbacks;
    uint64_t settles;        /* If not 0, the attempt only settles this one's pledge, */
    struct commit_site site; /* which was made here. */

    struct version version;
    struct settings settings;
    uint32_t partition_count;

    const char *node; /* The worker's name. */
    struct breakpoint_list breakpoints;
    struct number_list known_signatures; /* Their stacks need not be sent, */
    struct number_list sated_signatures; /* and for these, nor need snapshots. */
    enum journal_appetite appetite;
    uint64_t known_journal; /* The digest of one that need not be sent again. */

    struct split part;            /* For the first phase. */
    struct input_file_list files; /* The split's own. */
    struct slice items;           /* The same. */
    struct feed_list feeds;       /* For later phases. */
    struct text_list addresses;   /* Of each worker, by number. */
    struct text_list names;       /* The same. */
    const char *shared_folder;    /* Unless empty, where its output goes once it is whole. */
    bool feeds_are_grouped;       /* They come from reduce, and are filed under keys. */
    struct run_output output;     /* For the last phase. */
    /* For the load, two names that its commit claims. A run may append once under a permit, and
     * each time that it is redone is another round. */
    const char *load_permit, *load_round;
};
extern const struct schema assignment_schema;

static inline const struct stage_shape *assignment_stage(const struct assignment *assignment) {
    return shape_stage_of(&assignment->version.shape, assignment->phase);
}

static inline bool assignment_reads_files(const struct assignment *assignment) {
    return shape_reads_files_in(&assignment->version.shape, assignment->phase);
}

static inline struct job_part assignment_job_part(const struct assignment *assignment) {
    const char *input = assignment->files.count > 0 ? assignment->files.items[0].input : "";
    return (struct job_part){phase_stage(assignment->phase), input};
}

/* `index` is among the plan's files. */
static inline const struct input_file *assignment_file(const struct assignment *assignment,
                                                       uint32_t index) {
    return &assignment->files.items[index - assignment->part.first_file];
}

/* For the first phase. */
static inline const struct input_shape *assignment_input(const struct assignment *assignment) {
    return shape_input(&assignment->version.shape, assignment_job_part(assignment).input);
}

/* A cause of death is a signal's number, or one of these. */
enum { DEATH_BY_EXIT = 256 /* Plus the status. */, DEATH_BY_TIMEOUT = 512 };

enum { SNAPSHOTS_AN_EVENT = 5, SMALL_JOURNAL_BYTES = 16 << 10 };

struct snapshot {
    uint64_t ordinal; /* Of its record. */
    struct variable_list variables;
};
DEFINE_LIST(snapshot_list, struct snapshot);
extern const struct schema snapshot_schema;

/* The records of one attempt that halted alike. */
struct parked_batch {
    struct halt halt;
    uint64_t count;
    struct slice records;           /* As parked.h writes them. */
    struct snapshot_list snapshots; /* Of the first few. */
    /* The master adds what a replay must know of the attempt. */
    uint32_t version;
    uint64_t begin;
    uint64_t journal;
};
DEFINE_LIST(parked_batch_list, struct parked_batch);
extern const struct schema parked_batch_schema;

/* With this many failures in a row over an outside service, the run holds. */
enum { OUTAGE_STREAK = 10 };

enum attempt_outcome {
    ATTEMPT_DONE,
    ATTEMPT_ABANDONED,
    ATTEMPT_CRASHED,
    ATTEMPT_FAILED,   /* The task's own fault, outside any record. */
    ATTEMPT_STARVED,  /* An output that it reads was not to be had. */
    ATTEMPT_BLOCKED,  /* The machine's fault, such as a full disk: no task would fare better. */
    ATTEMPT_SET_BACK, /* Its transaction failed by chance. */
    ATTEMPT_REFUSED,  /* Its COMMIT failed, as for a deferred constraint. */
    /* What became of its pledge, or of the one that it settles. */
    ATTEMPT_COMMITTED,
    ATTEMPT_UNCOMMITTED,
    ATTEMPT_IN_DOUBT,
};

struct report {
    uint64_t attempt;
    enum attempt_outcome outcome;

    uint64_t end;
    bool last;
    uint64_t done, filtered;
    uint32_t run_count;
    uint64_t digest;
    bool is_kept; /* Its output is a parcel in the run's keep. */
    struct counter_list counters;
    struct parked_batch_list parked;
    /* Some of the records that were done, as parked.h writes them, to check changes against. */
    struct slice emitting, silent;
    uint64_t journal_digest; /* 0 if the journal is empty. */
    struct slice journal;    /* Empty too if it is known, or large and not needed. */

    uint64_t guarded_formulas; /* In the result that it wrote. */

    uint32_t outage_streak; /* As in `struct outage`. */
    bool has_been_served;

    bool in_record; /* For a crash. */
    uint64_t record;
    uint32_t cause;

    struct halt halt; /* For a failure. */

    uint64_t starved_output;
    bool missing; /* Its holder answered, and lacks it. */

    const char *obstacle;
};
extern const struct schema report_schema;

struct progress {
    uint64_t attempt;
    uint32_t executor_pid;
    uint64_t records;
    double fraction;  /* Of the task. */
    bool has_effects; /* As in `struct cursor`. */
};
extern const struct schema progress_schema;

enum stop_manner { STOP_AT_NEXT_RECORD, STOP_INTERRUPTING, STOP_AT_ONCE };

struct stop_order {
    uint64_t attempt;
    enum stop_manner manner;
    uint64_t timeout_ms; /* As it is now, for the record that is running. */
};
extern const struct schema stop_order_schema;

struct discard_order {
    struct number_list outputs;
};
extern const struct schema discard_order_schema;

struct quit_order {
    bool keep_store;
};
extern const struct schema quit_order_schema;

/* The master's answer to a process that wants to send one HTTP request. */
struct permit {
    bool is_granted; /* Otherwise it asks again, after waiting. */
    bool is_unlimited;
    uint64_t wait_us;
};
extern const struct schema permit_schema;

/* Whole lines that job code wrote. */
struct printed {
    struct slice text;
};
extern const struct schema printed_schema;

struct chunk {
    struct chunk_name name;
    struct slice bytes; /* Empty in a reply if the worker has no such chunk. */
};
extern const struct schema chunk_schema;
