#include "tests/sim/store.h"

struct store store_create(void) {
    size_t count = JOB_MAX_PHASES * JOB_MAX_SPLITS;
    return (struct store){{memory_zeroed(count, sizeof(struct stored_split)), count, count}};
}

void store_free(struct store *store) {
    LIST_EACH (split, &store->splits) {
        LIST_FREE(&split->stretches);
        LIST_FREE(&split->batches);
    }
    LIST_FREE(&store->splits);
}

struct stored_split *store_split(struct store *store, uint32_t phase, uint32_t split) {
    return &store->splits.items[phase * JOB_MAX_SPLITS + split];
}

struct stored_stretch *store_find_stretch(struct store *store, struct task_name task, uint64_t id) {
    struct stored_split *split = store_split(store, task.phase, task.split);
    LIST_EACH (stored, &split->stretches) {
        if (stored->stretch.id == id) return stored;
    }
    return NULL;
}

struct stored_batch *store_find_batch(struct store *store, struct task_name task, uint64_t id) {
    struct stored_split *split = store_split(store, task.phase, task.split);
    LIST_EACH (stored, &split->batches) {
        if (stored->batch.id == id) return stored;
    }
    return NULL;
}

struct stored_stretch *store_find_output(struct store *store, uint64_t output) {
    LIST_EACH (split, &store->splits) {
        LIST_EACH (stored, &split->stretches) {
            if (stored->stretch.output.id == output) return stored;
        }
    }
    return NULL;
}

void store_put_stretch(struct store *store, struct stored_stretch stored) {
    struct task_name task = stored.stretch.task;
    struct stored_split *split = store_split(store, task.phase, task.split);
    store_drop_stretch(store, &stored.stretch);
    LIST_PUSH(&split->stretches, stored);
}

void store_put_batch(struct store *store, struct stored_batch stored) {
    struct task_name task = stored.batch.task;
    struct stored_split *split = store_split(store, task.phase, task.split);
    store_drop_batch(store, &stored.batch);
    LIST_PUSH(&split->batches, stored);
}

bool store_drop_stretch(struct store *store, const struct stretch *stretch) {
    struct stored_split *split = store_split(store, stretch->task.phase, stretch->task.split);
    struct stored_stretch *found = store_find_stretch(store, stretch->task, stretch->id);
    if (!found) return false;
    *found = split->stretches.items[--split->stretches.count];
    return true;
}

bool store_drop_batch(struct store *store, const struct batch *batch) {
    struct stored_split *split = store_split(store, batch->task.phase, batch->task.split);
    struct stored_batch *found = store_find_batch(store, batch->task, batch->id);
    if (!found) return false;
    *found = split->batches.items[--split->batches.count];
    return true;
}

uint64_t store_records_of(struct store *store, const struct job *job, struct task_name task) {
    if (task.batch == 0) return records_below(job->record_counts[task.phase][task.split]);
    const struct stored_batch *retried = store_find_batch(store, task, task.batch);
    return retried ? retried->records : 0;
}

uint64_t store_digest(struct store *store, uint32_t phase) {
    uint64_t digest = 0;
    for (uint32_t number = 0; number < JOB_MAX_SPLITS; number++) {
        struct stored_split *split = store_split(store, phase, number);
        LIST_EACH (stored, &split->stretches) digest += stored->stretch.output.digest;
    }
    return digest;
}

static bool write_and_read(const struct schema *schema, const void *value, void *copy) {
    struct buffer bytes = {0};
    struct arena arena = {0};
    struct error err;
    schema_encode(schema, value, &bytes);
    bool decoded = schema_decode(schema, buffer_slice(&bytes), &arena, copy, &err);
    arena_free(&arena);
    buffer_free(&bytes);
    return decoded;
}

static bool restore_batches(struct store *store, struct sched *sched) {
    LIST_EACH (split, &store->splits) {
        LIST_EACH (stored, &split->batches) {
            struct batch batch;
            if (!write_and_read(&batch_schema, &stored->batch, &batch)) return false;
            if (!sched_restore_batch(sched, &batch)) return false;
        }
    }
    return true;
}

static int compare_stretches(const void *left, const void *right) {
    const struct stretch *a = left;
    const struct stretch *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

bool store_restore(struct store *store, struct sched *sched) {
    struct stretch_list stretches = {0};
    LIST_EACH (split, &store->splits) {
        LIST_EACH (stored, &split->stretches) LIST_PUSH(&stretches, stored->stretch);
    }
    if (stretches.count > 0) {
        qsort(stretches.items, stretches.count, sizeof *stretches.items, compare_stretches);
    }
    bool fits = restore_batches(store, sched);
    LIST_EACH (stored, &stretches) {
        struct stretch stretch;
        fits = fits && write_and_read(&stretch_schema, stored, &stretch) &&
               sched_restore_stretch(sched, &stretch);
    }
    LIST_FREE(&stretches);
    return fits;
}
