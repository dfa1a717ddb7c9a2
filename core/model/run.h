/* What the user asked for when starting a run. */
#pragma once

#include "core/model/input.h"
#include "core/model/phase.h"
#include "core/model/secret.h"

enum error_policy { ON_ERROR_HOLD, ON_ERROR_FAIL, ON_ERROR_SKIP };

enum { WORKER_LIMIT = 1024, LEAST_MEMORY_BYTES = 16 << 20 };

enum log_level {
    LOG_INFO,
    LOG_QUIET, /* Drops what jobs print. */
    LOG_DEBUG, /* Adds each task. */
};

/* An environment variable for job code. */
struct environment_entry {
    const char *node; /* "" for all. */
    const char *name;
    const char *value;
    bool is_unset;
};
DEFINE_LIST(environment, struct environment_entry);
extern const struct schema environment_entry_schema;

/* Whether the entry may be kept with a run, which stores no secret. */
bool environment_entry_check(const struct environment_entry *entry,
                             const struct secret_list *secrets, struct error *err);

/* Where a run's remote storage is, and who uses it. storage/fs/access.h fills it in. */
struct storage_settings {
    const char *s3_region;   /* "" unless the run uses S3. */
    const char *s3_endpoint; /* "" for AWS itself. */
    const char *aws_profile; /* "" if the keys came from variables. */
    const char *hadoop_user; /* "" unless the run uses HDFS. */
};
extern const struct schema storage_settings_schema;

enum partition_place { PLACE_WORKER, PLACE_MEMORY, PLACE_MASTER, PLACE_URL };

/* What may change during a run without making a new version. */
struct settings {
    uint32_t workers;
    uint64_t memory_bytes;         /* For each executor. */
    uint64_t timeout_ms;           /* For each record; 0 for none. */
    double http_rate;              /* Unless 0, it replaces the job's. Infinite for no limit. */
    uint64_t silence_ms, grace_ms; /* For workers on other hosts; 0 for the defaults. */
    enum error_policy on_error;
    uint64_t max_skip;       /* Under ON_ERROR_SKIP, more parked records than this hold the run. */
    const char *on_event;    /* A shell command, or "". */
    const char *directory;   /* Absolute. Job code runs in it. */
    bool may_roam;           /* A machine may lack that folder; see settings_workplace(). */
    const char *side_folder; /* Absolute. See storage/side/store.h. */
    struct text_list libs;   /* The folders of --lib, as given; relative to `directory`. */
    /* Templates that `require` tries on the node itself, before the installed modules; or "". */
    const char *module_path, *module_cpath;
    enum log_level log_level;
    struct storage_settings storage;
    enum partition_place partitions_in;
    const char *partition_url;      /* Absolute. */
    struct environment environment; /* A later entry wins. */
    struct text_list secret_names;  /* Those of --secret. */
    struct secret_list secrets;     /* Sent to executors, and never stored. */
};
extern const struct schema settings_schema;

enum { DEFAULT_SILENCE_MS = 30000, DEFAULT_GRACE_MS = 60000 };

/* After this long without a word, a node takes another to be lost. */
static inline uint64_t settings_silence_ms(const struct settings *settings) {
    return settings->silence_ms ?: DEFAULT_SILENCE_MS;
}

/* How long a lost worker's partitions are waited for. */
static inline uint64_t settings_grace_ms(const struct settings *settings) {
    return settings->grace_ms ?: DEFAULT_GRACE_MS;
}

/* The fields of a `struct destination`. With `path` empty, the result is kept in the run's folder
 * for clients to fetch. */
struct run_output {
    const char *name; /* As the user wrote it; "" for standard output. */
    const char *path;
    const char *draft;
    bool is_folder;
    const char *delivery; /* Where the submitter's machine is to have a kept result, or "". */
};
extern const struct schema run_output_schema;

/* Where job code runs on this machine: in the run's directory, or if the run may roam and there is
 * no such folder, in one beside the side folder, which this makes. */
const char *settings_workplace(const struct settings *settings, struct arena *arena);

/* Makes this process's environment what `settings` ask for on `node`. */
void settings_apply_environment(const struct settings *settings, const char *node);

/* Where a run's workers come from: its master's own children, the agents of a gateway, or a
 * cluster's manager. */
enum crew_kind { CREW_LOCAL, CREW_POOL, CREW_SLURM, CREW_YARN };
const char *crew_kind_name(enum crew_kind kind);

struct run {
    const char *id;
    const char *token; /* Tells it from the runs of other homes. run_folder_create() makes it. */
    enum crew_kind crew;
    /* The host on which it was started, and what tells its directory there from any other. */
    const char *submitter, *directory_mark;
    uint64_t started_ms;
    uint64_t split_size;      /* As asked for; 0 for the default. */
    uint32_t partition_count; /* The same. */
    uint64_t sample;          /* If not 0, only this many records of each input are read. */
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
