/* Workers and their open attempts. */
#include "core/base/memory.h"
#include "core/sched/private.h"

struct sched_worker *sched_obtain_worker(struct sched *sched, uint32_t id) {
    struct sched_worker *worker = sched_index_find(&sched->workers_by_id, id);
    if (worker) return worker;
    worker = memory_zeroed(1, sizeof *worker);
    worker->id = id;
    worker->enabled = true;
    TAILQ_INIT(&worker->outputs);
    sched_index_add(&sched->workers_by_id, worker);
    LIST_PUSH(&sched->workers, worker);
    return worker;
}

void sched_free_workers(struct sched *sched) {
    LIST_EACH (entry, &sched->workers) {
        struct sched_worker *worker = *entry;
        if (worker->busy) sched_index_remove(&sched->attempts_by_id, &worker->attempt);
        sched_index_remove(&sched->workers_by_id, worker);
        LIST_FREE(&worker->retried_events);
        free(worker);
    }
    LIST_FREE(&sched->workers);
}

struct sched_worker *sched_find_runner(const struct sched *sched, uint64_t id) {
    struct attempt *attempt = sched_index_find(&sched->attempts_by_id, id);
    return attempt ? CONTAINER_OF(attempt, struct sched_worker, attempt) : NULL;
}

static bool is_reachable(const struct sched_worker *worker) {
    return worker->failed_fetches < SCHED_UNREACHABLE_LIMIT;
}

static struct sched_worker_chain *chain_for(struct sched *sched,
                                            const struct sched_worker *worker) {
    if (worker->busy) return &sched->busy;
    if (!worker->present || !worker->enabled) return NULL;
    if (worker->is_home) return &sched->idle_at_home;
    return is_reachable(worker) ? &sched->idle : &sched->idle_unreachable;
}

void sched_rechain_worker(struct sched *sched, struct sched_worker *worker) {
    struct sched_worker_chain *chain = chain_for(sched, worker);
    if (chain == worker->chain) return;
    if (worker->chain) TAILQ_REMOVE(worker->chain, worker, in_chain);
    if (chain) TAILQ_INSERT_TAIL(chain, worker, in_chain);
    worker->chain = chain;
}

void sched_prefer_worker(struct sched_worker *worker) {
    if (!worker->chain) return;
    TAILQ_REMOVE(worker->chain, worker, in_chain);
    TAILQ_INSERT_HEAD(worker->chain, worker, in_chain);
}

static bool has_reachable_busy_worker(const struct sched *sched) {
    const struct sched_worker *worker;
    TAILQ_FOREACH(worker, &sched->busy, in_chain) {
        if (worker->enabled && !worker->is_home && is_reachable(worker)) return true;
    }
    return false;
}

/* An output recomputed on a worker that its peers cannot reach would be lost again, without end. */
struct sched_worker *sched_choose_worker(const struct sched *sched, const struct sched_phase *phase,
                                         bool recomputing) {
    if (phase->at_home) return TAILQ_FIRST(&sched->idle_at_home);
    if (!TAILQ_EMPTY(&sched->idle)) return TAILQ_FIRST(&sched->idle);
    struct sched_worker *last_resort = TAILQ_FIRST(&sched->idle_unreachable);
    return last_resort && recomputing && has_reachable_busy_worker(sched) ? NULL : last_resort;
}

static void give_order(struct sched *sched, struct sched_worker *worker,
                       enum sched_action_kind order) {
    worker->last_order = order;
    sched_emit(sched, (struct sched_action){order, worker->id, .attempt = worker->attempt});
}

static void release_task(struct sched_worker *worker) {
    struct sched_task *task = worker->task;
    if (!task) return;
    if (task->runner == worker) task->runner = task->rival;
    task->rival = NULL;
    sched_requeue(task);
    worker->task = NULL;
}

void sched_enter_attempt(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                         struct attempt attempt) {
    worker->attempt = attempt;
    worker->busy = true;
    worker->task = task;
    worker->retried_events.count = 0;
    worker->last_order = SCHED_ASSIGN;
    *(task->runner ? &task->rival : &task->runner) = worker;
    sched->open_attempts++;
    sched_index_add(&sched->attempts_by_id, &worker->attempt);
    sched_rechain_worker(sched, worker);
    sched_requeue(task);
}

void sched_open_attempt(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                        struct attempt attempt) {
    attempt.id = sched->next_attempt++;
    sched_enter_attempt(sched, worker, task, attempt);
    give_order(sched, worker, SCHED_ASSIGN);
}

void sched_close_attempt(struct sched *sched, struct sched_worker *worker) {
    release_task(worker);
    worker->busy = false;
    sched->open_attempts--;
    sched_index_remove(&sched->attempts_by_id, &worker->attempt);
    sched_rechain_worker(sched, worker);
}

void sched_halt_attempt(struct sched *sched, struct sched_worker *worker,
                        enum sched_action_kind order) {
    if (order <= worker->last_order) return;
    if (order == SCHED_CANCEL) release_task(worker);
    give_order(sched, worker, order);
}

void sched_set_working(struct sched *sched, bool working) {
    sched->working = working;
    if (working) return;
    struct sched_worker *worker;
    TAILQ_FOREACH(worker, &sched->busy, in_chain) {
        sched_halt_attempt(sched, worker, SCHED_STOP);
    }
}
