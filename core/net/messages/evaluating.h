/* Running a user's Lua on nodes, and changing a run's settings. */
#pragma once

#include "core/model/run.h"

/* Starts the nodes if need be, and the code on each. A node evaluates one thing at a time, in turn.
 * The client then asks for outcomes until they are complete; leaving interrupts what is left. */
struct eval_request {
    const char *nodes; /* "master", "all", "workers", or names with commas between them. */
    struct slice code;
    struct slice question; /* Instead of code: a read that a replay's journal lacks. */
};
extern const struct schema eval_request_schema;

/* From a master to a node's evaluator. */
struct evaluation_order {
    struct slice code, question;
    const char *node;
    bool is_run_wide; /* False if the user named workers, so that darn.setenv means only those. */
    const char *master_address; /* Where it may connect as a client, while it evaluates. */
    struct version version;
    struct settings settings;
    struct slice memory; /* What this node's last evaluation left, for an evaluator that is new. */
};
extern const struct schema evaluation_order_schema;

struct evaluation {
    const char *node;
    struct slice printed; /* Added by the master, as is `node`. */
    bool failed;
    struct slice text;          /* The values for people, or the error, or the question's answer. */
    struct packed values;       /* An array of them, if they are all plain data. */
    struct text_list notes;     /* Such as that an assignment will not reach tasks. */
    struct text_list overrides; /* Assignments to darn.params, for the client to ship. */
    struct slice memory;        /* Kept by the master, and not passed on. */
};
DEFINE_LIST(evaluation_list, struct evaluation);
extern const struct schema evaluation_schema;

/* Answered when all nodes have finished, or after `wait_ms`. */
struct outcomes_request {
    uint32_t wait_ms;
    bool interrupts;
};
extern const struct schema outcomes_request_schema;

/* One for each node, the master first. Until it is complete they have only `node`, and in `printed`
 * what is new since the last reply. */
struct outcomes_reply {
    bool is_complete;
    struct evaluation_list evaluations;
};
extern const struct schema outcomes_reply_schema;

enum setting {
    SETTING_WORKERS,
    SETTING_MEMORY,  /* Bytes. */
    SETTING_TIMEOUT, /* Milliseconds. */
    SETTING_LOG_LEVEL,
    SETTING_ON_ERROR,
    SETTING_MAX_SKIP,
    SETTING_MODULE_PATH,
    SETTING_MODULE_CPATH,
    SETTING_LIBS,
    SETTING_ENVIRONMENT,
    SETTING_HTTP_RATE,
};

/* It is stored, and running tasks take it up at their next record. */
struct setting_change {
    enum setting setting;
    uint64_t number;
    double rate;
    const char *text;
    struct text_list libs;
    struct environment_entry entry;
};
extern const struct schema setting_change_schema;

/* Adds to those that the master took from its own environment, or gives them new values. */
struct secrets_request {
    struct secret_list secrets;
};
extern const struct schema secrets_request_schema;
