/* Parking work, and then retrying or skipping it. */
#include "core/sched/private.h"

static bool is_parked_for(const struct batch *batch, uint64_t event) {
    return batch->state == BATCH_PARKED && (event == 0 || batch->event == event);
}

static void store_batch(struct sched *sched, const struct batch *batch) {
    sched_emit(sched, (struct sched_action){SCHED_STORE_BATCH, .batch = *batch});
}

static void drop_batch(struct sched *sched, const struct batch *batch) {
    sched_emit(sched, (struct sched_action){SCHED_DROP_BATCH, .batch = *batch});
}

void sched_park(struct sched *sched, struct sched_worker *worker, struct sched_task *task,
                struct batch batch) {
    batch.task = sched_name_of(task);
    batch.state = BATCH_PARKED;
    LIST_EACH (event, &worker->retried_events) {
        if (is_parked_for(&batch, *event)) batch.state = BATCH_RETRIED;
    }
    /* Stored even if it is dropped at once, so that the caller sees every batch begin and end. */
    store_batch(sched, &batch);
    if (batch.state == BATCH_RETRIED && batch.count == 0) {
        drop_batch(sched, &batch);
    } else {
        sched_add_batch(sched, task->split, &batch);
    }
}

static void settle_all(struct sched *sched, const struct sched_shelf *shelf, uint32_t event,
                       enum batch_state state) {
    const struct sched_parked *parked;
    while ((parked = sched_first_parked(shelf, event))) {
        struct batch batch = sched_settle_batch(sched, parked->split, parked->batch, state);
        (batch.count ? store_batch : drop_batch)(sched, &batch);
    }
}

void sched_retry(struct sched *sched, uint32_t event) {
    settle_all(sched, &sched->parked_records, event, BATCH_RETRIED);
    settle_all(sched, &sched->parked_tasks, event, BATCH_RETRIED);
    struct sched_worker *worker;
    TAILQ_FOREACH(worker, &sched->busy, in_chain) {
        if (worker->attempt.version != sched->version) LIST_PUSH(&worker->retried_events, event);
    }
}

static void reset_all(struct sched *sched, const struct sched_shelf *shelf, uint32_t event) {
    const struct sched_parked *parked;
    while ((parked = sched_first_parked(shelf, event))) sched_reset_split(sched, parked->split);
}

void sched_retry_splits(struct sched *sched, uint32_t event) {
    reset_all(sched, &sched->parked_records, event);
    reset_all(sched, &sched->parked_tasks, event);
}

void sched_skip(struct sched *sched, uint32_t event) {
    settle_all(sched, &sched->parked_records, event, BATCH_SKIPPED);
}
