/* Goes through a run's parked or skipped records in input order. */
#pragma once

#include "core/model/status.h"
#include "core/sched/sched.h"
#include "core/task/parked.h"
#include "debugger/events/book.h"

/* A task that waits at a breakpoint. */
struct pause {
    uint32_t event;
    uint64_t hit; /* Its row. */
    const char *node;
};
DEFINE_LIST(pause_list, struct pause);

/* The parts of a master that say what has halted. All are borrowed. */
struct run_view {
    struct store *store;
    const struct sched *sched;
    const struct input_plan *plan;
    const struct job_shape *shape;
    const struct event_book *book;
    const struct secret_list *secrets;
    struct pause_list pauses;
};

struct walk_filter {
    uint32_t event; /* 0 for any. */
    enum batch_state state;
    uint64_t first; /* How many that match to pass over. */
};

struct walked_record {
    const struct batch *batch;
    const struct parked_batch *stored;
    struct parked_record parked;
    struct event_record shown;
};

/* Calls `visit`, which must not change the store, until it returns false. What it is given lasts
 * for the call. False only if the store is damaged. */
bool walk_records(const struct run_view *view, struct walk_filter filter,
                  bool (*visit)(void *context, const struct walked_record *record), void *context,
                  struct error *err);

/* How any record of a task is shown, in `arena`, without a message. */
struct event_record walk_show_record(const struct run_view *view, const struct task_name *task,
                                     const struct parked_record *record, struct arena *arena);
