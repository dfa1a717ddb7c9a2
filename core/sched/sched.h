/* The scheduler decides what runs where. It is a pure state machine: inputs in, actions out, and no
 * socket, disk or clock. Its caller performs the actions in order.
 *
 * A run is a sequence of *phases*, each of a fixed number of *splits*. Every task of a phase reads
 * all the output of the nearest earlier phase that has splits. A *task* is a sequence of records,
 * numbered from 0: those of a split, or those of a retried *batch* of parked records. An *attempt*
 * runs some of them on a worker, and if it succeeds becomes a *stretch*. A worker has one open
 * attempt at most, as does a task unless that has a *rival*. A task's stretches are consecutive.
 *
 * An attempt that writes to a database *pledges* before it commits. If it then ends in any way but
 * SCHED_ATTEMPT_DONE, the task's next attempt only *settles* whether it did commit.
 *
 * Stretches, batches and pledges are the whole durable state: a scheduler restored from them
 * carries on. What one step stores and drops must become durable together or not at all. */
#pragma once

#include "core/base/encoding/schema.h"

#define SCHED_TASK_END UINT64_MAX

enum {
    SCHED_CRASHES_OUTSIDE_RECORDS = 5, /* In a row, before a task is blamed. */
    SCHED_CONDEMNED_IN_A_ROW = 50,     /* Neighbours that kill executors, before the same. */
    SCHED_UNREACHABLE_LIMIT = 20,      /* Failed fetches from a live worker, before a loss. */
};

struct task_name {
    uint32_t phase;
    uint32_t split;
    uint64_t batch; /* 0 for the split itself, or the batch of that split being retried. */
};
extern const struct schema task_name_schema;

/* What an attempt left on its worker. */
struct output {
    uint64_t id; /* The attempt's number. */
    uint32_t worker;
    uint32_t run_count; /* 0 if nothing was emitted; such an output cannot be lost. */
    uint64_t digest;
    bool is_kept; /* It is in durable storage, and `worker` only serves it. */
};
extern const struct schema output_schema;

struct stretch {
    uint64_t id; /* The number of the attempt that first made it. */
    struct task_name task;
    uint64_t begin, end; /* Records [begin, end) of the task. */
    bool last;           /* The task has no more records. */
    uint32_t version;
    uint64_t done, filtered; /* With those in the batches it parked, these make end - begin. */
    struct output output;
    bool has_committed; /* It was pledged. The master has its output, which cannot be lost. */
};
extern const struct schema stretch_schema;

enum batch_state { BATCH_PARKED, BATCH_RETRIED, BATCH_SKIPPED };

/* The records of one stretch that failed alike, or with `stretch` and `count` 0, a task that failed
 * outside any record and cannot go on. A retried batch of records stays, since recomputing its
 * stretch must leave them out; a retried batch for a task is dropped. */
struct batch {
    uint64_t id;
    struct task_name task; /* That parked it. */
    uint64_t stretch;
    uint32_t event;
    uint64_t count;
    enum batch_state state;
};
DEFINE_LIST(batch_list, struct batch);
extern const struct schema batch_schema;

struct phase_plan {
    uint32_t split_count; /* 0 for a phase that the job lacks. */
    bool at_home;         /* Runs on the master's own worker, which runs nothing else. */
    /* An attempt covers all that is left of its task, leaves no output, and takes effect only if it
     * parks nothing. So once a parked record is retried, or the last is skipped, the task starts
     * again. Its skipped records then count as its first, whichever they are. */
    bool is_atomic;
};

enum sched_input_kind {
    /* `worker`, a small index that it keeps for the run's life, can take work. `joined.outputs` is
     * all that it holds: an output of its own that is missing is lost, a stray one is discarded,
     * and a lost one counts again unless it is being recomputed. Any attempt it had runs again.
     * `joined.resumed` may be what sched_may_resume() has just given, and is then open on it. */
    SCHED_WORKER_JOINED,
    /* `worker` is away and expected back. Its attempt runs again; what needs its outputs waits. */
    SCHED_WORKER_LEFT,
    /* `worker` is not coming back, so its outputs are lost. */
    SCHED_WORKER_GONE,
    /* With `enabled` false, `worker` serves its outputs but gets no new work. True at first. */
    SCHED_WORKER_ENABLED,

    /* `output` has been copied to durable storage. Unless it is lost or unknown, `worker` now
     * serves it without listing it, and its old holder discards it. The same holds at once for a
     * result whose output is kept, with the worker that it names. */
    SCHED_OUTPUT_KEPT,
    /* `output` is lost, if it is known. */
    SCHED_OUTPUT_MISSING,

    /* Each of these ends `attempt` and frees its worker. One that is not open is ignored. The
     * output of an attempt that makes no stretch is discarded, on `worker`, but a repeated result
     * does not harm the stretch that it made. */

    /* `done` gives end, last, done, filtered, output.run_count and output.digest, and for each new
     * batch id, event and count; the scheduler fills in the rest. A result that covers no record
     * and is not last is treated as abandoned. It is asserted that the end lies within the attempt,
     * that no batch has id or count 0, and that the counts add up; those of a recomputation leave
     * out the batches that its stretch had. A retry is last when it reaches its batch's count.
     *
     * A recomputed stretch keeps its id and batches, gains the new ones and takes the new counts.
     * If its digest differs or it parked more, all later phases are reset. If it ends short, the
     * whole split is reset, unless it was asked to stop: then it is treated as abandoned. */
    SCHED_ATTEMPT_DONE,
    /* Nothing came of it, through no fault of the task. It runs again. */
    SCHED_ATTEMPT_ABANDONED,
    /* The executor died. In record `crashed.record`: the records before it run again as a stretch,
     * then it runs alone, and if it dies in that record again, it is assigned as condemned. Outside
     * any record: the task runs again, cautiously from then on. Too much of either blames the task,
     * or when recomputing, resets the split. A condemned attempt covers that one record, and after
     * a change of version the record runs alone again instead. When recomputing, every crash counts
     * towards SCHED_CRASHES_OUTSIDE_RECORDS. */
    SCHED_ATTEMPT_CRASHED,
    /* The task is parked as batch `failed.batch`. When recomputing, the split is reset instead. */
    SCHED_ATTEMPT_FAILED,
    /* It could not read output `starved.output`: its holder denies having it whole (`missing`), or
     * did not answer. The attempt runs again, after any recomputing. Unanswered fetches are counted
     * for each holder since it joined; from the limit on, each loses the output that it names,
     * and the holder gets a recomputation only if no worker below the limit could run it. */
    SCHED_ATTEMPT_STARVED,

    /* The pledge that it settles did not commit, and is dropped. */
    SCHED_ATTEMPT_UNCOMMITTED,

    /* `attempt` stays open. Unless it is cancelled or recomputes, it gets SCHED_STORE_PLEDGE. When
     * it or one that settles it is done, the stretch has the pledge's id and version, and
     * `done.stretch.output.worker` holds its output. */
    SCHED_ATTEMPT_PLEDGED,

    /* If no task waits and a worker is idle, assigns a copy of `attempt` there, unless that has a
     * rival, has pledged, is asked to stop, or does more than read records. When either of the two
     * makes a stretch or pledges, the other is cancelled. One that crashes or fails while the other
     * is open counts as abandoned. */
    SCHED_START_RIVAL,
    /* Cancels the other attempt at the task of `attempt`, if there is one. */
    SCHED_CALL_OFF_RIVAL,

    /* With `enabled` false, as at first, open attempts are asked to stop and none is assigned. */
    SCHED_SET_WORKING,
    /* New attempts use `version`. Open ones under another are interrupted, unless recomputing. */
    SCHED_SET_VERSION,
    /* Forgets all work of `plan.from_phase` and later, and gives those phases their plan from
     * `plan.phases`, which lists every phase. Open attempts there are cancelled. */
    SCHED_PLAN,
    /* Forgets all work of `split.split` in `split.phase`, and all work of later phases. */
    SCHED_RESET_SPLIT,
    /* Runs again the parked records and tasks of `event`, or of every event if 0; then also
     * whatever the attempts now open under another version go on to park for the same. */
    SCHED_RETRY,
    /* Resets every split that has parked work of `event`, or of any event if 0. */
    SCHED_RETRY_SPLITS,
    /* Gives up the parked records of `event`, or of every event if 0. Parked tasks stay. */
    SCHED_SKIP,
};

struct sched_input {
    enum sched_input_kind kind;
    uint32_t worker;
    uint64_t attempt;
    union { /* Lists are borrowed for the step. */
        bool enabled;
        uint32_t version;
        uint64_t output;
        uint32_t event;
        struct {
            bool is_home;
            struct number_list outputs;
            const struct attempt *resumed; /* Or NULL. */
        } joined;
        struct {
            struct stretch stretch;
            struct batch_list batches;
        } done;
        struct {
            bool in_record;
            uint64_t record;
            uint32_t cause; /* Not 0. Comes back as `condemned` or in SCHED_BLAME. */
        } crashed;
        struct {
            uint64_t batch;
            uint32_t event;
        } failed;
        struct {
            uint64_t output;
            bool missing;
        } starved;
        struct {
            uint32_t from_phase;
            const struct phase_plan *phases;
            uint32_t phase_count;
        } plan;
        struct task_name split;
    };
};

struct attempt {
    uint64_t id;
    struct task_name task;
    uint32_t version;
    uint64_t begin, end; /* `end` may be SCHED_TASK_END. The attempt may stop sooner. */
    uint64_t recomputes; /* The stretch whose lost output this replaces, or 0. */
    uint64_t settles;    /* The pledge whose fate is all that it finds out, or 0. */
    uint32_t condemned;  /* If not 0, record `begin` is parked for this cause without being run. */
    bool alone;          /* Needs a fresh executor. */
    bool cautious;       /* Runs no optional job code, such as a combiner on the map side. */
};

enum sched_action_kind {
    SCHED_ASSIGN,    /* Start `attempt` on `worker`. */
    SCHED_STOP,      /* Have `attempt` end at its next record. It still reports. */
    SCHED_INTERRUPT, /* The same, and abandon the current record if that takes long. */
    /* `attempt` is unwanted; end it at once. Its worker stays busy, and the queries count it as
     * open, until it reports in any way. Its task may be assigned again meanwhile. */
    SCHED_CANCEL,
    /* `attempt` crashed once too often, for `cause`, and is still open: answer with
     * SCHED_ATTEMPT_FAILED. */
    SCHED_BLAME,
    SCHED_STORE_STRETCH, /* New or changed. */
    SCHED_DROP_STRETCH,
    SCHED_STORE_BATCH, /* New or changed. */
    SCHED_DROP_BATCH,
    SCHED_STORE_PLEDGE, /* Of `attempt`, which may commit once that is durable. */
    SCHED_DROP_PLEDGE,
    /* Recomputing by `attempt` called for a reset that would undo commits, so the output stays
     * lost, and working is disabled. The resets that an input asks for are never refused. */
    SCHED_BALK,
    /* `worker` may delete `output`, if it has it, once the earlier actions are stored. */
    SCHED_DISCARD_OUTPUT,
};

struct sched_action {
    enum sched_action_kind kind;
    uint32_t worker;
    uint32_t cause;
    union {
        struct attempt attempt;
        struct stretch stretch;
        struct batch batch;
        uint64_t output;
        uint64_t pledge;
    };
};
DEFINE_LIST(sched_action_list, struct sched_action);

struct sched;

/* Attempts are numbered from `first_attempt`, which must exceed every number used before. */
struct sched *sched_create(const struct phase_plan *phases, uint32_t phase_count,
                           uint64_t first_attempt);
void sched_free(struct sched *sched);

/* Before the first step: every stored batch in any order, then every stretch in order of id. Their
 * workers count as away until they join or are said to be gone, even if that was said before. False
 * if it does not fit the plan or what came before. */
bool sched_restore_batch(struct sched *sched, const struct batch *batch);
bool sched_restore_stretch(struct sched *sched, const struct stretch *stretch);
/* After those. */
bool sched_restore_pledge(struct sched *sched, struct task_name name, uint64_t id,
                          uint32_t version);

/* Appends to `actions`, a list on the heap. Splits are assigned in order, and a lost output is
 * recomputed only when work that waits for a worker needs it, so never in the last phase. */
void sched_step(struct sched *sched, const struct sched_input *input,
                struct sched_action_list *actions);

/* The queries below change nothing. A pointer lasts until the next step. */

enum sched_state {
    SCHED_UNFINISHED, /* Work is open or can be assigned, whether or not working is enabled. */
    SCHED_HELD,       /* All that is left of the current phase is parked, and no attempt is open. */
    SCHED_FINISHED,   /* Any attempt still open has been cancelled. */
};

enum sched_state sched_state(const struct sched *sched);
/* The first phase with unfinished or parked work; the phase count when finished. */
uint32_t sched_current_phase(const struct sched *sched);
uint32_t sched_open_attempt_count(const struct sched *sched);
/* The open attempt of `worker`, or NULL. */
const struct attempt *sched_attempt_of(const struct sched *sched, uint32_t worker);
bool sched_has_rival(const struct sched *sched, uint32_t worker);
/* Whether an idle worker that has gone on with attempt `id` at a split may join with it open. If
 * so, `attempt` is what that must be. The caller must know that its input has not changed since. */
bool sched_may_resume(const struct sched *sched, struct task_name name, uint64_t id,
                      struct attempt *attempt);

/* read = done + filtered + parked + skipped. A record being retried is parked until it succeeds. */
struct accounts {
    uint64_t read, done, filtered, parked, skipped;
    uint32_t splits, finished_splits; /* Finished: read to the end, whatever it parked. */
    uint32_t parked_tasks;
};

/* Takes constant time. */
struct accounts sched_accounts(const struct sched *sched, uint32_t phase);

DEFINE_LIST(stretch_list, struct stretch);

/* The stretches and batches of one split, those of its retries included, in order of id. Empty if
 * there is no such split. */
const struct stretch_list *sched_stretches(const struct sched *sched, uint32_t phase,
                                           uint32_t split);
const struct batch_list *sched_batches(const struct sched *sched, uint32_t phase, uint32_t split);

/* NULL unless a stretch has it. */
const struct output *sched_output(const struct sched *sched, uint64_t id);
/* One that the worker holds, and that is neither empty nor lost; or 0. */
uint64_t sched_any_output_of(const struct sched *sched, uint32_t worker);
/* Appends the outputs of all stretches to a list in `arena`. */
void sched_list_outputs(const struct sched *sched, struct arena *arena, struct number_list *ids);
uint64_t sched_next_attempt(const struct sched *sched);

/* Whether a stretch there has committed, or a pledge may have. */
bool sched_has_commits_from(const struct sched *sched, uint32_t first_phase);
bool sched_split_has_commits(const struct sched *sched, uint32_t phase, uint32_t split);
