/* Two attempts at the same records. The first to finish or pledge wins, so a task still gains one
 * stretch at a time. */
#include "core/sched/private.h"

static bool is_plain(const struct attempt *attempt) {
    return !attempt->recomputes && !attempt->settles && !attempt->alone && !attempt->condemned;
}

static bool may_be_rivalled(const struct sched *sched, const struct sched_worker *worker) {
    const struct sched_task *task = worker->task;
    if (!task || task->rival || task->pledge || task->crashes.has_suspect) return false;
    const struct sched_phase *phase = task->split->phase;
    return sched->working && worker->last_order == SCHED_ASSIGN && is_plain(&worker->attempt) &&
           !phase->at_home && !phase->is_atomic && phase->unread.count == 0 &&
           sched_has_input(sched, phase);
}

void sched_start_rival(struct sched *sched, uint64_t id) {
    struct sched_worker *worker = sched_find_runner(sched, id), *idle = TAILQ_FIRST(&sched->idle);
    if (worker && idle && may_be_rivalled(sched, worker))
        sched_open_attempt(sched, idle, worker->task, worker->attempt);
}

void sched_cancel_rival_of(struct sched *sched, const struct sched_worker *worker) {
    const struct sched_task *task = worker->task;
    if (!task || !task->rival) return;
    sched_halt_attempt(sched, task->rival == worker ? task->runner : task->rival, SCHED_CANCEL);
}

void sched_call_off_rival(struct sched *sched, uint64_t id) {
    const struct sched_worker *worker = sched_find_runner(sched, id);
    if (worker) sched_cancel_rival_of(sched, worker);
}

bool sched_has_rival(const struct sched *sched, uint32_t worker) {
    const struct sched_worker *found = sched_index_find(&sched->workers_by_id, worker);
    return found && found->task && found->task->rival;
}
