/* The scheduler's own state. Each section below uses only those above it.
 *
 * Two facts keep it simple. Phases before the current one have only finished tasks, and phases
 * after it have no work at all, because whatever reopens a phase resets the later ones. */
#pragma once

#include "core/sched/sched.h"

#include <sys/queue.h>

/* index.c: objects that begin with their uint64_t id, found by it. A zeroed index is empty. */

struct sched_index {
    void *root;
};

void *sched_index_find(const struct sched_index *index, uint64_t id);
/* `object` is borrowed until it is removed, and its id must be new. */
void sched_index_add(struct sched_index *index, void *object);
void sched_index_remove(struct sched_index *index, void *object);

/* The state. */

/* A binary heap, with the lowest split first. */
DEFINE_LIST(sched_queue, struct sched_task *);
DEFINE_LIST(sched_task_list, struct sched_task *);
DEFINE_LIST(sched_split_list, struct sched_split *);
DEFINE_LIST(sched_phase_list, struct sched_phase *);
DEFINE_LIST(sched_worker_list, struct sched_worker *);
TAILQ_HEAD(sched_output_chain, sched_output);
TAILQ_HEAD(sched_parked_chain, sched_parked);
TAILQ_HEAD(sched_worker_chain, sched_worker);

enum sched_whereabouts { SCHED_OUTPUT_PRESENT, SCHED_OUTPUT_AWAY, SCHED_OUTPUT_LOST };

/* The output of a stretch. A lost one is remembered until a recomputation replaces it. */
struct sched_output {
    uint64_t id;
    uint64_t stretch;
    struct sched_task *task;
    struct sched_worker *holder;
    enum sched_whereabouts whereabouts;
    bool is_empty;
    bool has_committed, is_kept;
    bool cautious; /* How it was made, which a recomputation repeats to get the same digest. */
    bool listed;   /* Only while its holder joins. */
    TAILQ_ENTRY(sched_output) of_holder, among_lost;
};

/* What has killed a task's executors. */
struct sched_crashes {
    bool has_suspect;
    uint64_t suspect; /* A record. */
    uint32_t cause;   /* Not 0 once the suspect has also killed an executor alone, */
    uint32_t version; /* under this version. */
    uint32_t unexplained_in_a_row;
    uint32_t condemned_in_a_row;
};

struct sched_task {
    uint64_t batch;
    struct sched_split *split;
    uint64_t next_record;
    uint64_t record_count; /* SCHED_TASK_END for a split. */
    bool finished, parked, cautious;
    struct sched_crashes crashes;
    uint64_t pledge; /* The attempt whose commit is in doubt, or 0. */
    uint32_t pledged_version;
    struct sched_worker *runner;
    struct sched_worker *rival; /* Only beside a runner. */
    struct sched_queue *queue;  /* That it waits in, or NULL. */
    size_t queue_position;
    struct sched_output_chain lost;
};

struct sched_split {
    struct sched_phase *phase;
    uint32_t number;
    struct sched_task task;
    struct sched_task_list retries;
    struct stretch_list stretches; /* In order of id, */
    struct batch_list batches;     /* as are these. */
};

struct sched_phase {
    uint32_t number;
    bool at_home, is_atomic;
    /* A split exists once the one before it is started, so planning costs nothing for each. The
     * last here stands for the rest, by keeping the phase unfinished and its queue filled. */
    struct sched_split_list splits;
    struct accounts accounts;
    uint64_t newest_stretch; /* That it has ever had. */
    size_t unfinished_tasks, parked_batches;
    size_t outputs[SCHED_OUTPUT_LOST + 1]; /* Counted by whereabouts. */
    struct sched_queue unread;             /* Tasks with records to run. */
    struct sched_queue damaged;            /* Finished tasks with a lost output. */
};

/* Where to find a batch that is in BATCH_PARKED. */
struct sched_parked {
    uint64_t batch;
    struct sched_split *split;
    TAILQ_ENTRY(sched_parked) on_shelf, of_event;
};

/* Parked batches by event, so that a retry or a skip visits only those that it changes. */
struct sched_shelf {
    struct sched_parked_chain all;
    struct sched_index by_batch, by_event;
};

struct sched_worker {
    uint64_t id;
    bool present, enabled, is_home;
    uint32_t failed_fetches;
    struct sched_output_chain outputs;
    struct sched_worker_chain *chain; /* The idle or busy workers, or NULL. */
    TAILQ_ENTRY(sched_worker) in_chain;

    struct attempt attempt; /* Open if `busy`. */
    bool busy;
    struct sched_task *task;           /* NULL once the attempt is cancelled. */
    enum sched_action_kind last_order; /* From SCHED_ASSIGN up to SCHED_CANCEL. */
    struct number_list retried_events; /* What the attempt parks for these is retried at once. */
};

struct sched {
    struct sched_phase_list phases;
    struct sched_worker_list workers;
    struct sched_worker_chain idle, idle_unreachable, idle_at_home, busy;
    uint32_t open_attempts;
    struct sched_index workers_by_id, attempts_by_id, outputs_by_id, retries_by_batch;
    struct sched_shelf parked_records, parked_tasks;
    uint64_t next_attempt;
    uint64_t last_restored;
    uint32_t version;
    bool working;
    struct sched_action_list *actions; /* Borrowed for a step. */
};

static inline void sched_emit(struct sched *sched, struct sched_action action) {
    LIST_PUSH(sched->actions, action);
}

/* queue.c */

/* Moves `task` to the queue that its state calls for, if any. Follows each change of that state. */
void sched_requeue(struct sched_task *task);
void sched_unqueue(struct sched_task *task);

/* shelf.c */

void sched_shelve(struct sched_shelf *shelf, struct sched_split *split, const struct batch *batch);
void sched_unshelve(struct sched_shelf *shelf, const struct batch *batch);
/* The batch that has been parked longest for `event`, or for any event if 0. NULL if none is. */
const struct sched_parked *sched_first_parked(const struct sched_shelf *shelf, uint32_t event);

/* workers.c */

/* A worker not seen before is away. */
struct sched_worker *sched_obtain_worker(struct sched *sched, uint32_t id);
void sched_free_workers(struct sched *sched);
/* The worker on which attempt `id` is open, or NULL. */
struct sched_worker *sched_find_runner(const struct sched *sched, uint64_t id);
/* Follows each change to whether `worker` can take work. */
void sched_rechain_worker(struct sched *sched, struct sched_worker *worker);
/* Makes an idle worker the next to be given a task. */
void sched_prefer_worker(struct sched_worker *worker);
/* The worker that should take the next task of `phase`, or NULL if the task must wait. */
struct sched_worker *sched_choose_worker(const struct sched *sched, const struct sched_phase *phase,
                                         bool recomputing);
/* Opens an attempt that `worker` has already. */
void sched_enter_attempt(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                         struct attempt attempt);
/* Numbers `attempt` and assigns it. */
void sched_open_attempt(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                        struct attempt attempt);
/* The attempt's details stay readable in `worker` until its next one opens. */
void sched_close_attempt(struct sched *sched, struct sched_worker *worker);
/* `order` is SCHED_STOP, SCHED_INTERRUPT or SCHED_CANCEL, and is sent only if it is the strongest
 * so far. */
void sched_halt_attempt(struct sched *sched, struct sched_worker *worker,
                        enum sched_action_kind order);

/* Without `working`, open attempts are asked to stop. */
void sched_set_working(struct sched *sched, bool working);

/* outputs.c */

void sched_add_output(struct sched *sched, struct sched_task *task, const struct stretch *stretch,
                      bool cautious);
/* Tells the holder too, if it is present. */
void sched_drop_output(struct sched *sched, uint64_t id);
void sched_free_outputs(struct sched *sched);
/* Discards an output on `worker` unless a stretch refers to it. */
void sched_discard_if_stray(struct sched *sched, uint32_t worker, uint64_t id);
void sched_fetch_failed(struct sched *sched, uint64_t id, bool missing);
void sched_worker_joined(struct sched *sched, const struct sched_input *input);
void sched_worker_departed(struct sched *sched, uint32_t id, enum sched_whereabouts outputs);

/* ledger.c: tasks, stretches and batches, and the accounts that follow from them. It emits nothing,
 * so that restoring can use it too. */

/* Each is NULL if there is none, as for a split that has not been reached. */
struct sched_split *sched_find_split(const struct sched *sched, uint32_t phase, uint32_t split);
struct sched_task *sched_find_task(const struct sched *sched, struct task_name name);
struct stretch *sched_find_stretch(const struct sched_split *split, uint64_t id);
struct batch *sched_find_batch(const struct sched_split *split, uint64_t id);

struct task_name sched_name_of(const struct sched_task *task);
/* Creates the splits of `phase` up to `number`, which is about to have work, and the one after. */
void sched_reach_split(struct sched_phase *phase, uint32_t number);

void sched_add_stretch(struct sched_task *task, const struct stretch *stretch);
/* `stretch` belongs to `split`, and `replacement` covers the same records. */
void sched_replace_stretch(struct sched_split *split, struct stretch *stretch,
                           const struct stretch *replacement);
void sched_add_batch(struct sched *sched, struct sched_split *split, const struct batch *batch);
/* Gives the parked `batch` another state and returns it. A retried batch for a task is removed. */
struct batch sched_settle_batch(struct sched *sched, struct sched_split *split, uint64_t batch,
                                enum batch_state state);
/* Makes `split` as it was when planned. It must have no open attempt and no output. */
void sched_clear_split(struct sched *sched, struct sched_split *split);
/* Frees the splits of `phase`, on the same condition. */
void sched_free_splits(struct sched *sched, struct sched_phase *phase);

/* keeping.c */

void sched_keep_output(struct sched *sched, uint64_t id, uint32_t keeper);

/* resumption.c */

void sched_resume(struct sched *sched, struct sched_worker *worker, const struct attempt *attempt);

/* queries.c */

/* The phase whose output `phase` reads, or NULL. */
const struct sched_phase *sched_source_of(const struct sched *sched,
                                          const struct sched_phase *phase);
/* Whether all of that output is at hand. */
bool sched_has_input(const struct sched *sched, const struct sched_phase *phase);

/* rivals.c */

void sched_start_rival(struct sched *sched, uint64_t id);
void sched_call_off_rival(struct sched *sched, uint64_t id);
/* If it has one. */
void sched_cancel_rival_of(struct sched *sched, const struct sched_worker *worker);

/* pledges.c */

void sched_take_pledge(struct sched *sched, uint64_t id);
/* If the task has one. */
void sched_drop_pledge(struct sched *sched, struct sched_task *task);

/* phases.c */

/* Adds the phases that `sched` does not have yet. */
void sched_add_phases(struct sched *sched, const struct phase_plan *phases, uint32_t phase_count);
/* Frees `first` and later phases, which must have no open attempt and no output. */
void sched_free_phases(struct sched *sched, uint32_t first);
/* Says that the stretches of `split` are gone, and drops their outputs. */
void sched_drop_stretches(struct sched *sched, const struct sched_split *split);
void sched_reset_phases(struct sched *sched, uint32_t first);
/* Resets the later phases too. */
void sched_reset_split(struct sched *sched, struct sched_split *split);
void sched_replan(struct sched *sched, const struct sched_input *input);

/* parked.c: in each, `event` 0 stands for every event. */

/* Stores a batch that the latest attempt of `worker`, on `task`, has parked. */
void sched_park(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                struct batch batch);
void sched_retry(struct sched *sched, uint32_t event);
void sched_retry_splits(struct sched *sched, uint32_t event);
void sched_skip(struct sched *sched, uint32_t event);

/* atomic.c: starts again each task of an atomic phase that is due. */

void sched_review_atomic_phases(struct sched *sched);

/* results.c */

void sched_end_attempt(struct sched *sched, const struct sched_input *input);

/* dispatch.c */

/* The run must not be finished. */
void sched_dispatch(struct sched *sched);
