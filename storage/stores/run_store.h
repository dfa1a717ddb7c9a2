/* All that a master knows of its run, as numbered rows in a store. */
#pragma once

#include "core/model/chunk.h"
#include "core/model/halt.h"
#include "core/model/run.h"
#include "storage/stores/store.h"

/* These numbers are part of the format. A table of one row numbers it 0. */
enum run_table {
    TABLE_RUN = 1,          /* struct run */
    TABLE_INPUT = 2,        /* struct run_input */
    TABLE_STANDING = 3,     /* struct standing */
    TABLE_VERSIONS = 4,     /* struct version */
    TABLE_STRETCHES = 5,    /* struct stretch */
    TABLE_COUNTS = 6,       /* struct stretch_counts, for each stretch that counted anything */
    TABLE_BATCHES = 7,      /* struct batch */
    TABLE_PARKED = 8,       /* struct parked_batch, for each batch */
    TABLE_EVENTS = 9,       /* struct event */
    TABLE_JOURNALS = 10,    /* struct blob, under the name that debugging.h describes */
    TABLE_SAMPLES = 11,     /* struct sample, for each stretch whose journal is kept */
    TABLE_BREAKPOINTS = 12, /* struct breakpoint */
    TABLE_HITS = 13,        /* struct incident; see hit_row() */
    TABLE_MEMORIES = 14,    /* struct blob: what each node's evaluator has left */
    TABLE_PLEDGES = 15,     /* struct pledge, for each attempt whose commit is in doubt */
    TABLE_CHUNKS = 16,      /* The output of those and of committed stretches, by its chunks */
    TABLE_GUESTS = 17,      /* struct guest_row, by worker */
};

/* How the run stands, beyond what its stretches and batches say. */
struct standing {
    uint32_t epoch;        /* Raised by each master that starts workers. */
    uint32_t worker_count; /* The most that it has ever had. */
    bool paused, cancelled;
    bool in_outage;                 /* Held early, since an outside service keeps failing. */
    const char *hold_reason;        /* For that, if there is more to say. */
    struct text_list given_secrets; /* The names of those that clients have offered. */
    bool published;
    const char *failure;
    uint64_t ended_ms;
    uint64_t printed_bytes;
    uint64_t guarded_formulas;
    uint32_t last_breakpoint;
    uint64_t last_journal;
    uint64_t commit_token; /* Random, to tell its rows in darn_commits from those of other runs. */
    uint32_t load_permit, load_round; /* See `struct assignment`. */
    bool load_may_commit; /* Its load was let commit, and is not known to have failed. */
    uint32_t port;        /* Of the master's own TLS listener, or 0. */
    struct number_list phases_with_effects; /* Their stragglers get no second attempt. */
};
extern const struct schema standing_schema;

struct guest_row {
    const char *name;
    bool is_gone;
};
extern const struct schema guest_row_schema;

struct stretch_counts {
    struct counter_list counters;
};
extern const struct schema stretch_counts_schema;

struct event {
    uint32_t id; /* From 1. */
    uint32_t phase;
    uint32_t version;
    struct halt halt;       /* The first under that version. */
    uint64_t hits;          /* Of a breakpoint, */
    uint32_t captured_hits; /* and how many of those can be debugged. */
    uint32_t snapshots; /* Not stored: how many its batches have brought since the last retry. */
};
DEFINE_LIST(event_list, struct event);
extern const struct schema event_schema;

/* `index` is from 0. */
static inline uint64_t hit_row(uint32_t event, uint32_t index) {
    return (uint64_t)event << 32 | index;
}

struct blob {
    struct slice bytes;
};
extern const struct schema blob_schema;

/* In a folder that has none. */
struct store *run_store_create(const char *run_folder, struct error *err);
/* One that is damaged, or of another format, is refused and left as it is. */
struct store *run_store_open(const char *run_folder, struct error *err);

void run_store_put(struct store *store, enum run_table table, uint64_t number, const void *row);
void run_store_delete(struct store *store, enum run_table table, uint64_t number);
bool run_store_has(struct store *store, enum run_table table, uint64_t number);
/* Fills `row`, in `arena`. A missing row is an error. */
bool run_store_get(struct store *store, enum run_table table, uint64_t number, struct arena *arena,
                   void *row, struct error *err);
/* The same, except that its slices last only until the store next changes or commits. */
bool run_store_borrow(struct store *store, enum run_table table, uint64_t number,
                      struct arena *arena, void *row, struct error *err);
/* Moves `*number` to the table's first row that is not below it. False if there is none. */
bool run_store_seek(struct store *store, enum run_table table, uint64_t *number);

void run_store_put_chunk(struct store *store, struct chunk_name name, struct slice bytes);
/* Empty if there is none. It lasts until the store next changes or commits. */
struct slice run_store_get_chunk(struct store *store, struct chunk_name name);
void run_store_drop_chunks(struct store *store, uint64_t output);
