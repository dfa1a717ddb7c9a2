/* A worker keeps partitions, serves them, and has an executor carry out its master's assignments.
 * It runs no job code itself, so a busy or crashed job never silences it. */
#pragma once

#include "core/net/link.h"
#include "storage/stores/chunk_store.h"
#include "storage/telemetry/recorder.h"

struct worker_plan {
    uint32_t number;
    uint32_t epoch;     /* Of the master that started it. */
    const char *folder; /* Its own. The parent must exist. */
    const char *master_address;
    struct chunk_reserve reserve; /* What it serves beside its own chunks. */
    struct recorder *recorder;    /* Borrowed until it ends. */
    /* May be NULL. Called once the worker has closed its store, never from inside worker_start() or
     * worker_open(). */
    void (*on_end)(void *owner);
    void *owner;

    /* For a guest only. */
    const char *guest_folder; /* See `struct station`. */
    struct text_list labels;
    struct address listener;                                           /* For its peers. */
    void (*on_parting)(void *owner, const struct wire_ending *ending); /* Its link has ended. */
    void (*on_ring)(void *owner, const struct node_call *call);        /* A query calls it. */
};

struct worker;

/* Starts a master's child or home worker. It ends, and frees itself, when its master says so or
 * goes away. NULL if there is no master. */
struct worker *worker_start(uv_loop_t *loop, const struct worker_plan *plan, struct error *err);
/* Takes a connection that wants its chunks, and answers the first request. False if it has none. */
bool worker_take_reader(struct worker *worker, struct link *link, struct chunk_name first);

/* Opens a guest, which outlives its links to masters. Peers are told to reach it at `host`. */
struct worker *worker_open(uv_loop_t *loop, const struct worker_plan *plan, const char *host,
                           struct error *err);
/* Takes a link on which the guest has been welcomed. */
void worker_join(struct worker *worker, struct link *link);
/* Asks the master to let it go. False if it has none. */
bool worker_ask_to_leave(struct worker *worker);
void worker_end(struct worker *worker, bool keep_store);
