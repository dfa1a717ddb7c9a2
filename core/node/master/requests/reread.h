/* A retry that reads input again takes each file as it now is. If one has been replaced, all of
 * that file's work is done again, and no other. */
#pragma once

#include "core/node/master/private.h"

/* What a retry asks to have read again. */
struct reread_request {
    const struct job_shape *shape;
    uint32_t event;
    enum retry_scope scope;
    struct input_file_list corrected; /* As in `struct retry_request`. */
};

/* In the master's scratch arena. */
struct rereading {
    struct number_list replaced;  /* Indexes of files, rising. */
    struct input_file_list files; /* Each as it now is. */
    struct split_list parts;      /* The splits of those that have several, in the same order. */
    const char *note;             /* For the user. */
};

/* Looks at the files that the retry would read. Changes nothing. */
bool reread_prepare(struct master *master, struct reread_request request,
                    struct rereading *rereading, struct error *err);
/* Whether reading those files again would undo a stretch that has committed. */
bool reread_repeats_writes(const struct master *master, const struct rereading *rereading);
void reread_apply(struct master *master, const struct rereading *rereading);
