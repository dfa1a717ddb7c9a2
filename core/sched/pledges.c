/* Stretches that write to a database, which must run neither twice nor not at all. */
#include "core/sched/private.h"

void sched_take_pledge(struct sched *sched, uint64_t id) {
    struct sched_worker *worker = sched_find_runner(sched, id);
    if (!worker || worker->attempt.recomputes || !worker->task || worker->task->pledge) return;
    sched_cancel_rival_of(sched, worker);
    worker->task->pledge = id;
    worker->task->pledged_version = worker->attempt.version;
    sched_emit(sched,
               (struct sched_action){SCHED_STORE_PLEDGE, worker->id, .attempt = worker->attempt});
}

void sched_drop_pledge(struct sched *sched, struct sched_task *task) {
    if (!task->pledge) return;
    sched_emit(sched, (struct sched_action){SCHED_DROP_PLEDGE, .pledge = task->pledge});
    task->pledge = task->pledged_version = 0;
}

static bool split_has_commits(const struct sched_split *split) {
    LIST_EACH (stretch, &split->stretches) {
        if (stretch->has_committed) return true;
    }
    LIST_EACH (retry, &split->retries) {
        if ((*retry)->pledge) return true;
    }
    return split->task.pledge != 0;
}

bool sched_has_commits_from(const struct sched *sched, uint32_t first_phase) {
    for (size_t number = first_phase; number < sched->phases.count; number++) {
        LIST_EACH (split, &sched->phases.items[number]->splits) {
            if (split_has_commits(*split)) return true;
        }
    }
    return false;
}

bool sched_split_has_commits(const struct sched *sched, uint32_t phase, uint32_t split) {
    const struct sched_split *found = sched_find_split(sched, phase, split);
    return found && split_has_commits(found);
}
