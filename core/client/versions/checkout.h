/* A *checkout* is where this machine has a run's working files. For a run of this machine that is
 * the directory in which it was started. Any other may have been started anywhere, so its files are
 * looked for by their names from the current folder. */
#pragma once

#include "core/model/run.h"

struct checkout {
    const char *folder;
    const char *started_in;
    /* If not NULL, the names that begin with this are directly in `folder`: the job was named by a
     * path that leads out of its directory. */
    const char *moved_prefix;
    bool is_second; /* It is not the one that the run was started from, and may lack files. */
};

/* Notes in the run that this machine submits it. */
void checkout_mark_submitter(struct run *run, struct arena *arena);
bool checkout_is_at_submitter(const struct run *run, struct arena *arena);

/* The results of these belong to `arena`. */
bool checkout_find(const struct run *run, const struct version *version, bool is_remote,
                   struct arena *arena, struct checkout *checkout, struct error *err);
/* The one that the current folder would be if it had the files. */
bool checkout_make_here(const struct run *run, const struct version *version, struct arena *arena,
                        struct checkout *checkout, struct error *err);

/* Each changes paths to this machine's. */
void checkout_place_version(const struct checkout *checkout, struct version *version,
                            struct arena *arena);
void checkout_place_settings(const struct checkout *checkout, struct settings *settings);
/* Whether a path that was placed stays inside the folder, as far as its text tells. */
bool checkout_holds(const struct checkout *checkout, const char *path);
