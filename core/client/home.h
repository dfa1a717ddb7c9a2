/* The folder that holds a user's runs, each in a folder named by its id. Ids rise from 1 and are
 * never used for a second run. Every `home` below is a path from home_open() or home_create(). */
#pragma once

#include "core/base/error.h"
#include "core/base/list.h"

/* $DARN_HOME, or else ".darn". */
const char *home_name(void);

/* Sets `*home` to its real path, in `arena`, or to NULL if there is no home yet. A home that
 * belongs to another user is refused, since its runs hold code that darn would run. */
bool home_open(struct arena *arena, const char **home, struct error *err);
/* The same, but makes it if need be. */
bool home_create(struct arena *arena, const char **home, struct error *err);

/* Whether `path`, which must be real, is something that darn keeps in the home. */
bool home_owns(const char *home, const char *path, struct arena *arena);
const char *home_run_folder(const char *home, uint64_t id, struct arena *arena);

/* Lists the ids of the runs, oldest first, in `arena`. A NULL `home` has none. */
bool home_list_runs(const char *home, struct arena *arena, struct number_list *ids,
                    struct error *err);
/* Finds the run whose id is `wanted`, or the newest if that is NULL. `home` may be NULL. */
bool home_find_run(const char *home, const char *wanted, struct arena *arena, uint64_t *id,
                   struct error *err);

/* A folder that is about to become a run. */
struct reservation {
    uint64_t id;
    const char *folder;
    int marker; /* Locked for as long as this process lives to finish the job. */
};

/* Each new run looks at all the others. None is removed unasked, since it may hold the only copy of
 * a result or of rejected records. */
enum { HOME_RUN_LIMIT = 100000 };

/* A full home refuses. Each reservation ends in home_keep() or home_give_back(). */
bool home_reserve(const char *home, struct arena *arena, struct reservation *reservation,
                  struct error *err);
void home_keep(const struct reservation *reservation, struct arena *arena);
void home_give_back(const char *home, const struct reservation *reservation, struct arena *arena);

/* The caller holds the run's lock. The run disappears in one step. */
bool home_remove_run(const char *home, uint64_t id, struct arena *arena, struct error *err);
/* Removes what processes left behind when killed while they started or removed a run. */
void home_sweep(const char *home, struct arena *arena);
