/* What a client asks about a home rather than of one run, and how files cross between machines. */
#pragma once

#include "core/model/run.h"
#include "core/model/status.h"

DEFINE_LIST(run_status_list, struct run_status);

struct runs_reply {
    struct run_status_list runs; /* Oldest first. */
};
extern const struct schema runs_reply_schema;

struct run_search {
    bool is_named; /* Otherwise it is for the newest. */
    const char *id;
};
extern const struct schema run_search_schema;

/* The run that was last found or reserved is the one that uploads and plans are for. */
struct run_place {
    uint64_t id;
    const char *token; /* "" if it has none yet, or cannot be read. */
    const char *folder;
    struct storage_settings storage; /* Only of a run that was submitted, and then found. */
};
extern const struct schema run_place_schema;

struct removal {
    uint64_t id;
    bool force;
    struct secret_list credentials; /* A remote client's, for what the run has left in storage. */
};
extern const struct schema removal_schema;

/* A client has a whole copy of the result with which the run ended at this time. */
struct receipt {
    uint64_t id, ended_ms;
};
extern const struct schema receipt_schema;

/* Names a file in the run's folder. */
struct upload_name {
    bool is_side_file;
    const char *key; /* Hexadecimal. Equal keys mean equal content. */
};

struct offer {
    struct upload_name name;
    struct input_file file; /* As the client sees it. Without a path, no other can stand in. */
};
DEFINE_LIST(offer_list, struct offer);

struct offers {
    struct offer_list offers;
};
extern const struct schema offers_schema;

struct holding {
    const char *upload_path;
    bool is_uploaded;
    bool is_seen;       /* The master's machine has the file at the client's path, */
    const char *digest; /* provided that the client's has this digest, unless it is "". */
};
DEFINE_LIST(holding_list, struct holding);

struct holdings {
    struct holding_list holdings; /* One for each offer. */
};
extern const struct schema holdings_schema;

/* The pieces of a file come in order, and are not answered: SETTLE_UPLOADS reports a failure. */
struct upload_piece {
    struct upload_name name;
    struct slice bytes;
    bool is_last;
    uint64_t modified_ns; /* 0 for now. */
};
extern const struct schema upload_piece_schema;

struct plan_request {
    struct run run; /* With the credentials for its storage among its secrets. */
    struct job_shape shape;
    /* Their names, inputs, origins and paths. One without a path stands for all that its name, as
     * an operand of `darn run`, finds at the master. */
    struct input_file_list files;
};
extern const struct schema plan_request_schema;

struct creation {
    struct run run;
    struct version version;
    struct run_input input;
    /* A file that the client has made beside its destination, or "". If the master's machine has it
     * too, the folder is shared, and the result is written there instead of being delivered. */
    const char *beacon;
};
extern const struct schema creation_schema;

enum { FILE_PIECE_BYTES = 1 << 20 };

/* To a run's master, about a file on its machine. */
struct piece_request {
    const char *path; /* Absolute, or from the run's folder. */
    uint64_t offset;
    uint32_t count; /* Up to FILE_PIECE_BYTES. */
    bool has_guess; /* The asker has bytes that may be the same, */
    uint64_t guess; /* with this XXH3 hash. */
};
extern const struct schema piece_request_schema;

struct file_piece {
    uint32_t kind; /* An `enum file_kind`. The facts are from after the reading. */
    uint64_t size, modified_ns;
    bool is_as_guessed; /* Then no bytes come. */
    struct slice bytes;
    struct text_list names; /* Of the files in a folder. */
};
extern const struct schema file_piece_schema;
