/* What follows from each way that an attempt can end. */
#include "core/sched/private.h"

#include <assert.h>

/* `stretch` with the counts and the output of the attempt of `worker`. */
static struct stretch with_result(struct stretch stretch, const struct sched_worker *worker,
                                  const struct stretch *result) {
    stretch.done = result->done;
    stretch.filtered = result->filtered;
    stretch.output = result->output;
    stretch.output.id = worker->attempt.id;
    if (!result->output.is_kept) stretch.output.worker = worker->id;
    return stretch;
}

static uint64_t records_accounted_for(const struct sched_input *input) {
    uint64_t records = input->done.stretch.done + input->done.stretch.filtered;
    struct batch_list batches = input->done.batches;
    LIST_EACH (batch, &batches) records += batch->count;
    return records;
}

static void store_result(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                         const struct stretch *stretch, struct batch_list batches) {
    sched_add_output(sched, task, stretch, worker->attempt.cautious);
    sched_emit(sched, (struct sched_action){SCHED_STORE_STRETCH, .stretch = *stretch});
    LIST_EACH (batch, &batches) {
        assert(batch->id != 0 && batch->count != 0);
        struct batch parked = *batch;
        parked.stretch = stretch->id;
        sched_park(sched, worker, task, parked);
    }
}

static void note_progress(struct sched_task *task, const struct attempt *attempt) {
    struct sched_crashes *crashes = &task->crashes;
    crashes->unexplained_in_a_row = 0;
    crashes->condemned_in_a_row = attempt->condemned ? crashes->condemned_in_a_row + 1 : 0;
    if (task->next_record > crashes->suspect) crashes->has_suspect = false;
}

static void accept_stretch(struct sched *sched, struct sched_worker *worker,
                           struct sched_task *task, const struct sched_input *input) {
    const struct attempt *attempt = &worker->attempt;
    const struct stretch *result = &input->done.stretch;
    bool last = task->batch ? result->end == task->record_count : result->last;
    if (result->end <= attempt->begin && !last) return;
    assert(attempt->begin <= result->end && result->end <= attempt->end);
    assert(records_accounted_for(input) == result->end - attempt->begin);

    struct stretch stretch = {
        .id = attempt->id,
        .task = attempt->task,
        .begin = attempt->begin,
        .end = result->end,
        .last = last,
        .version = attempt->version,
    };
    stretch = with_result(stretch, worker, result);
    if (task->pledge) {
        stretch.has_committed = true;
        stretch.id = stretch.output.id = task->pledge;
        stretch.output.worker = result->output.worker;
    }
    sched_add_stretch(task, &stretch);
    store_result(sched, worker, task, &stretch, input->done.batches);
    sched_drop_pledge(sched, task);
    note_progress(task, attempt);
    /* Its executor may still have the input open where the stretch ended. */
    if (!last) sched_prefer_worker(worker);
}

static void balk(struct sched *sched, const struct sched_worker *worker) {
    sched_emit(sched, (struct sched_action){SCHED_BALK, worker->id, .attempt = worker->attempt});
    sched_set_working(sched, false);
}

/* For a split whose lost output the attempt of `worker` could not make again. */
static void give_up_split(struct sched *sched, const struct sched_worker *worker,
                          struct sched_split *split) {
    uint32_t phase = split->phase->number;
    if (sched_split_has_commits(sched, phase, split->number) ||
        sched_has_commits_from(sched, phase + 1)) {
        balk(sched, worker);
    } else {
        sched_reset_split(sched, split);
    }
}

static void accept_recomputation(struct sched *sched, struct sched_worker *worker,
                                 struct sched_task *task, const struct sched_input *input) {
    const struct attempt *attempt = &worker->attempt;
    const struct stretch *result = &input->done.stretch;
    if (result->end < attempt->end) {
        bool was_stopped = worker->last_order != SCHED_ASSIGN;
        bool is_void = result->end <= attempt->begin && !result->last;
        if (!was_stopped && !is_void) give_up_split(sched, worker, task->split);
        return;
    }
    struct stretch *stretch = sched_find_stretch(task->split, attempt->recomputes);
    assert(result->end == stretch->end);
    assert(records_accounted_for(input) == stretch->done + stretch->filtered);

    struct output old = stretch->output;
    if (result->output.digest != old.digest || input->done.batches.count > 0) {
        if (sched_has_commits_from(sched, attempt->task.phase + 1)) {
            balk(sched, worker);
            return;
        }
        sched_reset_phases(sched, attempt->task.phase + 1);
    }
    struct stretch replacement = with_result(*stretch, worker, result);
    sched_replace_stretch(task->split, stretch, &replacement);
    store_result(sched, worker, task, stretch, input->done.batches);
    sched_drop_output(sched, old.id);
    task->crashes.unexplained_in_a_row = 0;
}

/* A stretch is recomputed whole or not at all, so no record of it can be singled out. */
static void crash_recomputation(struct sched *sched, struct sched_worker *worker,
                                const struct sched_input *input) {
    struct sched_task *task = worker->task;
    const struct stretch *stretch = sched_find_stretch(task->split, worker->attempt.recomputes);
    struct sched_output *output = sched_index_find(&sched->outputs_by_id, stretch->output.id);
    if (!input->crashed.in_record) output->cautious = true;
    sched_close_attempt(sched, worker);
    if (++task->crashes.unexplained_in_a_row >= SCHED_CRASHES_OUTSIDE_RECORDS) {
        give_up_split(sched, worker, task->split);
    }
}

/* True if the task has now crashed too often. */
static bool note_crash(struct sched_task *task, const struct attempt *attempt,
                       const struct sched_input *input) {
    struct sched_crashes *crashes = &task->crashes;
    uint64_t record = input->crashed.record;
    /* A record that the attempt was not to run cannot explain the crash. */
    if (!input->crashed.in_record || attempt->condemned || record < attempt->begin ||
        record >= attempt->end) {
        task->cautious = true;
        return ++crashes->unexplained_in_a_row >= SCHED_CRASHES_OUTSIDE_RECORDS;
    }
    crashes->has_suspect = true;
    crashes->suspect = record;
    crashes->cause = attempt->alone ? input->crashed.cause : 0;
    crashes->version = attempt->version;
    return attempt->alone && crashes->condemned_in_a_row + 1 >= SCHED_CONDEMNED_IN_A_ROW;
}

static void crash(struct sched *sched, struct sched_worker *worker,
                  const struct sched_input *input) {
    if (worker->attempt.recomputes) {
        crash_recomputation(sched, worker, input);
    } else if (note_crash(worker->task, &worker->attempt, input)) {
        sched_emit(sched, (struct sched_action){SCHED_BLAME, worker->id, input->crashed.cause,
                                                .attempt = worker->attempt});
    } else {
        sched_close_attempt(sched, worker);
    }
}

static void fail(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                 const struct sched_input *input) {
    if (worker->attempt.recomputes) {
        give_up_split(sched, worker, task->split);
        return;
    }
    task->crashes = (struct sched_crashes){0};
    sched_park(sched, worker, task,
               (struct batch){.id = input->failed.batch, .event = input->failed.event});
}

/* For one of two attempts at a task. False if what it says is to be left to the other. */
static bool contend(struct sched *sched, const struct sched_worker *worker,
                    const struct sched_input *input) {
    if (input->kind != SCHED_ATTEMPT_DONE) return input->kind == SCHED_ATTEMPT_STARVED;
    const struct stretch *result = &input->done.stretch;
    if (result->end <= worker->attempt.begin && !result->last) return false;
    sched_cancel_rival_of(sched, worker);
    return true;
}

static void end_open_attempt(struct sched *sched, struct sched_worker *worker,
                             const struct sched_input *input) {
    struct sched_task *task = worker->task;
    if (task && task->rival && !contend(sched, worker, input)) {
        sched_close_attempt(sched, worker);
        return;
    }
    if (task && input->kind == SCHED_ATTEMPT_CRASHED) {
        crash(sched, worker, input);
        return;
    }
    sched_close_attempt(sched, worker);
    if (!task) return;
    if (input->kind == SCHED_ATTEMPT_DONE) {
        (worker->attempt.recomputes ? accept_recomputation : accept_stretch)(sched, worker, task,
                                                                             input);
    } else if (input->kind == SCHED_ATTEMPT_FAILED) {
        fail(sched, worker, task, input);
    } else if (input->kind == SCHED_ATTEMPT_UNCOMMITTED) {
        sched_drop_pledge(sched, task);
    } else if (input->kind == SCHED_ATTEMPT_STARVED) {
        sched_fetch_failed(sched, input->starved.output, input->starved.missing);
    }
}

void sched_end_attempt(struct sched *sched, const struct sched_input *input) {
    struct sched_worker *worker = sched_find_runner(sched, input->attempt);
    if (!worker) {
        if (input->kind == SCHED_ATTEMPT_DONE) {
            sched_discard_if_stray(sched, input->worker, input->attempt);
        }
        return;
    }
    end_open_attempt(sched, worker, input);
    /* An attempt that gave no result may still have spilled part of one. */
    if (!worker->busy) sched_discard_if_stray(sched, worker->id, input->attempt);
}
