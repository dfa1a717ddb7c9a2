/* What a client and a master say to each other. A client sends one request at a time, and gets the
 * reply that messages.h lists for it, or a refusal. */
#pragma once

#include "core/model/run.h"
#include "core/model/status.h"

struct notice {
    const char *text; /* For the user. May be empty. */
};
extern const struct schema notice_schema;

/* Work goes on only while a client follows the run, or once one has detached it. */
struct follow_request {
    bool detach;
    bool resume; /* Also ends a pause or a failure. */
};
extern const struct schema follow_request_schema;

/* Answered when the state is no longer `state`, or after `wait_ms`; at once if that is 0. */
struct status_request {
    const char *state;
    uint32_t wait_ms;
};
extern const struct schema status_request_schema;

struct run_description {
    struct run run;
    struct input_file_list files;
};
extern const struct schema run_description_schema;

struct events_request {
    uint32_t event; /* 0 for all. */
    bool settled;   /* With `event` 0, also those that have nothing parked. */
    uint64_t first_record;
    uint32_t record_limit;     /* For each event. Fewer come if they are very large. */
    uint32_t text_limit_bytes; /* Longer records are cut; 0 for no limit. */
};
extern const struct schema events_request_schema;

struct events_reply {
    struct event_status_list events;
};
extern const struct schema events_reply_schema;

struct version_request {
    uint32_t number; /* 0 for the current one. */
};
extern const struct schema version_request_schema;

/* The master numbers and dates `version`. It refuses if `base` is not the current version, or if
 * the job's shape changed in a way that finished work does not survive and `redo_from` keeps it. */
struct patch_request {
    uint32_t base;
    struct version version;
    uint32_t redo_from;               /* NO_PHASE to keep all work. */
    bool retry;                       /* Also retries all that is parked. */
    bool repeats_writes;              /* Work that has committed writes may be done again. */
    bool has_input;                   /* An input changed. */
    struct run_input input;           /* Its new plan. */
    struct input_file_list corrected; /* As in a retry. */
};
extern const struct schema patch_request_schema;

enum retry_scope { RETRY_RECORDS, RETRY_PARTITIONS, RETRY_FROM_START };

/* Like a skip, or a patch that retries or redoes, it ends a pause or a failure. */
struct retry_request {
    uint32_t event; /* 0 for all. */
    enum retry_scope scope;
    bool repeats_writes;
    /* Files that have changed at their origin, with the paths at which the master now has them. */
    struct input_file_list corrected;
};
extern const struct schema retry_request_schema;

struct skip_request {
    uint32_t event;
};
extern const struct schema skip_request_schema;

enum run_file { RUN_FILE_RESULT, RUN_FILE_LOG };

struct read_request {
    enum run_file file;
    uint64_t offset;
};
extern const struct schema read_request_schema;

struct read_reply {
    struct slice bytes; /* Empty at the end. Log lines are safe to print. */
};
extern const struct schema read_reply_schema;
