/* Attempts that went on while their workers were away. */
#include "core/sched/private.h"

/* Stretches are restored in order of id, which must therefore be an order in which they can be. */
static bool is_in_order(const struct sched *sched, struct task_name name, uint64_t id) {
    for (uint32_t phase = 0; phase < name.phase; phase++) {
        if (sched->phases.items[phase]->newest_stretch >= id) return false;
    }
    const struct stretch_list *stretches = sched_stretches(sched, name.phase, name.split);
    return stretches->count == 0 || stretches->items[stretches->count - 1].id < id;
}

static bool is_unused(const struct sched *sched, uint64_t id) {
    return id != 0 && id < sched->next_attempt && !sched_find_runner(sched, id) &&
           !sched_index_find(&sched->outputs_by_id, id);
}

bool sched_may_resume(const struct sched *sched, struct task_name name, uint64_t id,
                      struct attempt *attempt) {
    if (name.batch || name.phase != sched_current_phase(sched) ||
        name.split >= sched_accounts(sched, name.phase).splits ||
        sched->phases.items[name.phase]->at_home || !is_unused(sched, id) ||
        !is_in_order(sched, name, id)) {
        return false;
    }
    *attempt =
        (struct attempt){.id = id, .task = name, .version = sched->version, .end = SCHED_TASK_END};
    const struct sched_task *task = sched_find_task(sched, name);
    if (!task) return true;
    attempt->begin = task->next_record;
    attempt->cautious = task->cautious;
    return task->queue && !task->finished && !task->pledge && !task->crashes.has_suspect;
}

void sched_resume(struct sched *sched, struct sched_worker *worker, const struct attempt *attempt) {
    sched_reach_split(sched->phases.items[attempt->task.phase], attempt->task.split);
    sched_enter_attempt(sched, worker, sched_find_task(sched, attempt->task), *attempt);
    if (!sched->working) sched_halt_attempt(sched, worker, SCHED_STOP);
}
