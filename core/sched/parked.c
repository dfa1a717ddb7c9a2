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

/* Calls `visit`, which may settle or reset its own split, on each split with parked work. */
static void visit_parked_splits(struct sched *sched, uint32_t event,
                                void (*visit)(struct sched *, struct sched_split *, uint32_t)) {
    LIST_EACH (phase, &sched->phases) {
        struct sched_split *next;
        for (struct sched_split *split = TAILQ_FIRST(&(*phase)->parked); split; split = next) {
            next = TAILQ_NEXT(split, among_parked);
            visit(sched, split, event);
        }
    }
}

static void retry_batches(struct sched *sched, struct sched_split *split, uint32_t event) {
    size_t kept = 0;
    LIST_EACH (batch, &split->batches) {
        if (is_parked_for(batch, event)) {
            sched_settle_batch(sched, split, batch, BATCH_RETRIED);
            if (batch->count == 0) {
                drop_batch(sched, batch);
                continue;
            }
            store_batch(sched, batch);
        }
        split->batches.items[kept++] = *batch;
    }
    split->batches.count = kept;
}

void sched_retry(struct sched *sched, uint32_t event) {
    visit_parked_splits(sched, event, retry_batches);
    struct sched_worker *worker;
    TAILQ_FOREACH(worker, &sched->busy, in_chain) {
        if (worker->attempt.version != sched->version) LIST_PUSH(&worker->retried_events, event);
    }
}

static void reset_if_parked(struct sched *sched, struct sched_split *split, uint32_t event) {
    LIST_EACH (batch, &split->batches) {
        if (is_parked_for(batch, event)) {
            sched_reset_split(sched, split);
            return;
        }
    }
}

void sched_retry_splits(struct sched *sched, uint32_t event) {
    visit_parked_splits(sched, event, reset_if_parked);
}

static void skip_batches(struct sched *sched, struct sched_split *split, uint32_t event) {
    LIST_EACH (batch, &split->batches) {
        if (batch->count == 0 || !is_parked_for(batch, event)) continue;
        sched_settle_batch(sched, split, batch, BATCH_SKIPPED);
        store_batch(sched, batch);
    }
}

void sched_skip(struct sched *sched, uint32_t event) {
    visit_parked_splits(sched, event, skip_batches);
}
