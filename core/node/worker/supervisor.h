/* Sees each of a worker's assignments through to exactly one report, whatever its executor does. */
#pragma once

#include "core/net/link.h"
#include "core/node/worker/tracer.h"
#include "core/task/far/station.h"
#include "storage/stores/chunk_store.h"

struct supervisor;

/* `station`, `chunks` and `tracer` are borrowed until supervisor_close(). */
struct supervisor *supervisor_open(uv_loop_t *loop, const struct station *station,
                                   struct chunk_store *chunks, struct tracer *tracer);
void supervisor_close(struct supervisor *supervisor);

/* Borrows the link until supervisor_part(), and sends what it has held back. */
void supervisor_join(struct supervisor *supervisor, struct link *master);
/* The attempt goes on without a master, for as long as it needs nothing of one. */
void supervisor_part(struct supervisor *supervisor);
/* Of that attempt, if it still runs or has a report to give. */
struct tenure supervisor_tenure(const struct supervisor *supervisor);

/* False if an attempt is already open. */
bool supervisor_assign(struct supervisor *supervisor, const struct frame *frame,
                       const struct assignment *assignment);
/* An order for an attempt that has ended is ignored. */
void supervisor_stop(struct supervisor *supervisor, const struct stop_order *order);
/* Gives the executor the master's answer, unless its attempt has ended since it asked. */
void supervisor_pass_down(struct supervisor *supervisor, const struct frame *frame);
/* Answers with one SIGHT. */
void supervisor_probe(struct supervisor *supervisor, const struct probe *probe);
