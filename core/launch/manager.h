/* A cluster's manager, as one run sees it. Worker wN fills *slot* N, and a *lease* is one request
 * to fill a slot: a Slurm job or a YARN container. Leases are found again by the run's name, so
 * nothing is stored about them. Every call blocks; a master makes them through errand.h. */
#pragma once

#include "core/launch/cluster_request.h"
#include "core/launch/tool.h"

enum { MASTER_SLOT = 0 }; /* For the run's master, under Slurm. */

enum lease_state { LEASE_PENDING, LEASE_RUNNING, LEASE_ENDED };

struct lease {
    uint64_t id; /* Never 0. */
    uint32_t slot;
    enum lease_state state;
    const char *reason; /* The manager's, for waiting or ending; or "". */
};
DEFINE_LIST(lease_list, struct lease);

struct manager {
    const struct manager_kind *kind;
    struct arena arena;
    const char *folder; /* The run's. */
    struct cluster_request request;
    const char *endpoint; /* The master's HOST:PORT, and */
    const char *route;    /* its RUN/TOKEN. Both are set before a worker is asked for. */
    const char *bundle;   /* NULL until manager_pack(). */
    struct tool helper;   /* For a kind that keeps one running. */
};

/* Errors are in the manager's own words. Results belong to `arena`. */
struct manager_kind {
    const char *name;
    bool (*ask)(struct manager *manager, uint32_t slot, struct arena *arena, uint64_t *id,
                struct error *err);
    /* A lease that has ended is listed for a while, or not at all. */
    bool (*survey)(struct manager *manager, struct arena *arena, struct lease_list *leases,
                   struct error *err);
    /* Why it ended, with the end of what its process printed. */
    const char *(*last_words)(struct manager *manager, const struct lease *lease,
                              struct arena *arena);
    bool (*give_back)(struct manager *manager, uint64_t id, struct arena *arena, struct error *err);
    /* All but the master's. `run_state`, from status.h, is for the manager's records. */
    bool (*give_all_back)(struct manager *manager, const char *run_state, struct arena *arena,
                          struct error *err);
};
extern const struct manager_kind SLURM_MANAGER, YARN_MANAGER;

/* `folder` is borrowed. Closing gives nothing back, and is needed after a failure too. */
bool manager_open(struct manager *manager, const char *folder, struct error *err);
void manager_close(struct manager *manager);

/* Cancels the run in `folder` if it is not running and may still have workers, since its master
 * would stay for their sake. Waits for that master to go. */
void manager_end_idle_run(const char *folder);
/* Gives back whatever the run in `folder` may still have. The caller holds its lock. */
bool manager_release_run(const char *folder, struct error *err);

/* For the kinds. */
bool manager_pack(struct manager *manager, struct error *err);
/* The start of a shell command that runs the darn in `bundle`, as the worker of the slot whose
 * number is in $slot. --dir and --secret-file must follow. */
void manager_append_worker(const struct manager *manager, const char *bundle, struct buffer *out);
void manager_append_darn(const char *bundle, struct buffer *out);
/* A space, and then `text` as one word of a shell's. */
void manager_append_word(struct buffer *out, const char *text);
