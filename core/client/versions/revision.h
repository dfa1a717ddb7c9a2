/* A *revision* is one try at giving a run a new version: proposal.h drafts it, and ship.h ships it.
 */
#pragma once

#include "core/client/arguments.h"
#include "core/client/session.h"
#include "core/client/versions/checkout.h"
#include "core/model/run.h"
#include "core/model/version.h"

/* What becomes of finished work that a change would alter. */
enum finished_work { FINISHED_CHECK, FINISHED_KEEP, FINISHED_REDO };

struct revision {
    struct run run; /* Its settings, like the paths of versions, are for this machine. */
    struct checkout checkout;
    struct version base;        /* It must still be current when the revision is shipped. */
    struct text_list overrides; /* Each "name=value". */
    enum finished_work finished;
    bool discards_edits; /* The working files win over edits that only the run has. */
};

/* Fetches the run and its current version into the session's arena, and zeroes the rest. */
bool revision_begin(struct session *session, struct revision *revision);
/* The same, with the rest from -p, --keep, --redo and --discard-edits. */
bool revision_begin_with(struct session *session, const struct arguments *arguments,
                         struct revision *revision);

/* Fetches the version that a user calls `name`, as in "2" or "v2". */
bool revision_fetch_version(struct session *session, const struct revision *revision,
                            const char *name, struct version *version);

/* Gives the settings under which this machine loads the run's code, once it has the side files of
 * the base. */
bool revision_supply(struct session *session, const struct revision *revision,
                     struct settings *settings);

/* Reads --keep and --redo. */
bool revision_read_choice(const struct arguments *arguments, enum finished_work *finished,
                          struct error *err);
