/* What the user asked for when starting a run. */
#pragma once

#include "core/base/input.h"
#include "core/base/version.h"

/* Every run has these phases; one that its job lacks has no splits. Users do not see the last,
 * which puts the results in order and writes them. */
enum phase { PHASE_MAP, PHASE_REDUCE, PHASE_FINISH, PHASE_OUTPUT, PHASE_COUNT };

const char *phase_name(enum phase phase);

enum error_policy { ON_ERROR_HOLD, ON_ERROR_FAIL, ON_ERROR_SKIP };

enum { WORKER_LIMIT = 1024 };

/* What may change during a run without making a new version. */
struct settings {
    uint32_t workers;
    uint64_t memory_bytes; /* For each executor. */
    uint64_t timeout_ms;   /* For each record; 0 for none. */
    enum error_policy on_error;
    uint64_t max_skip;     /* Under ON_ERROR_SKIP, more parked records than this hold the run. */
    const char *on_event;  /* A shell command, or "". */
    const char *directory; /* Absolute. Job code runs in it. */
    struct text_list libs; /* The folders of --lib, as given; relative to `directory`. */
};
extern const struct schema settings_schema;

/* The fields of a `struct destination`. With `path` empty, the result is kept in the run's folder
 * for clients to fetch. */
struct run_output {
    const char *name; /* As the user wrote it; "" for standard output. */
    const char *path;
    const char *draft;
    bool is_folder;
};
extern const struct schema run_output_schema;

struct run {
    const char *id;
    uint64_t started_ms;
    uint64_t split_size;      /* As asked for; 0 for the default. */
    uint32_t partition_count; /* The same. */
    struct run_output output;
    struct settings settings;
};
extern const struct schema run_schema;

enum { ITEMS_LIMIT_BYTES = 128 << 20 };

struct run_input {
    struct input_plan plan;
    /* For darn.items: each item's MessagePack, as written by varint_append_sized(). The list is
     * taken once, so a job that builds another on each load still reads one input. */
    struct slice items;
};
extern const struct schema run_input_schema;
