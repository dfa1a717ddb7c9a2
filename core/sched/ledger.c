/* Tasks, stretches and batches, and the accounts that follow from them. */
#include "core/base/memory.h"
#include "core/sched/private.h"

#include <string.h>

/* Where `id` is or belongs among items that begin with their id and are in its order. */
static size_t position_of(const void *items, size_t count, size_t item_bytes, uint64_t id) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_bytes) < id) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

#define POSITION_OF(list, id) position_of((list)->items, (list)->count, sizeof *(list)->items, id)

/* Ids mostly rise, so this moves few items. */
#define INSERT_IN_ORDER(list, item)                                     \
    do {                                                                \
        size_t position = POSITION_OF(list, (item)->id);                \
        LIST_PUSH(list, *(item));                                       \
        memmove((list)->items + position + 1, (list)->items + position, \
                ((list)->count - 1 - position) * sizeof *(item));       \
        (list)->items[position] = *(item);                              \
    } while (0)

struct sched_split *sched_find_split(const struct sched *sched, uint32_t phase, uint32_t split) {
    if (phase >= sched->phases.count) return NULL;
    struct sched_phase *owner = sched->phases.items[phase];
    return split < owner->splits.count ? owner->splits.items[split] : NULL;
}

struct sched_task *sched_find_task(const struct sched *sched, struct task_name name) {
    struct sched_split *split = sched_find_split(sched, name.phase, name.split);
    if (!split) return NULL;
    if (name.batch == 0) return &split->task;
    struct sched_task *task = sched_index_find(&sched->retries_by_batch, name.batch);
    return task && task->split == split ? task : NULL;
}

struct stretch *sched_find_stretch(const struct sched_split *split, uint64_t id) {
    const struct stretch_list *list = &split->stretches;
    size_t position = POSITION_OF(list, id);
    return position < list->count && list->items[position].id == id ? &list->items[position] : NULL;
}

struct batch *sched_find_batch(const struct sched_split *split, uint64_t id) {
    const struct batch_list *list = &split->batches;
    size_t position = POSITION_OF(list, id);
    return position < list->count && list->items[position].id == id ? &list->items[position] : NULL;
}

struct task_name sched_name_of(const struct sched_task *task) {
    return (struct task_name){task->split->phase->number, task->split->number, task->batch};
}

static void start_task(struct sched_task *task, struct sched_split *split, uint64_t batch) {
    *task = (struct sched_task){
        .batch = batch, .split = split, .record_count = batch ? 0 : SCHED_TASK_END};
    TAILQ_INIT(&task->lost);
    split->phase->unfinished_tasks++;
    sched_requeue(task);
}

static void end_task(struct sched_task *task) {
    if (!task->finished) task->split->phase->unfinished_tasks--;
    sched_unqueue(task);
}

static struct sched_task *obtain_task(struct sched *sched, struct sched_split *split,
                                      uint64_t batch) {
    if (batch == 0) return &split->task;
    struct sched_task *task = sched_index_find(&sched->retries_by_batch, batch);
    if (task) return task;
    task = memory_zeroed(1, sizeof *task);
    start_task(task, split, batch);
    sched_index_add(&sched->retries_by_batch, task);
    LIST_PUSH(&split->retries, task);
    return task;
}

void sched_reach_split(struct sched_phase *phase, uint32_t number) {
    struct sched_split_list *splits = &phase->splits;
    while (splits->count <= (size_t)number + 1 && splits->count < phase->accounts.splits) {
        struct sched_split *split = memory_zeroed(1, sizeof *split);
        split->phase = phase;
        split->number = splits->count;
        start_task(&split->task, split, 0);
        LIST_PUSH(splits, split);
    }
}

/* `sign` is 1 to add and -1 to take away, here and below. */
static void count_stretch(struct sched_split *split, const struct stretch *stretch, int sign) {
    struct accounts *accounts = &split->phase->accounts;
    uint64_t records = stretch->end - stretch->begin;
    accounts->done += sign * stretch->done;
    accounts->filtered += sign * stretch->filtered;
    if (stretch->task.batch) {
        accounts->parked -= sign * records;
    } else {
        accounts->read += sign * records;
        if (stretch->last) accounts->finished_splits += sign;
    }
}

static void count_batch(struct sched *sched, struct sched_split *split, const struct batch *batch,
                        int sign) {
    struct sched_phase *phase = split->phase;
    /* Retried records count as parked until a stretch of their task covers them. */
    *(batch->state == BATCH_SKIPPED ? &phase->accounts.skipped : &phase->accounts.parked) +=
        sign * batch->count;
    if (batch->state != BATCH_PARKED) return;
    if (batch->count == 0) phase->accounts.parked_tasks += sign;
    phase->parked_batches += sign;
    struct sched_shelf *shelf = batch->count ? &sched->parked_records : &sched->parked_tasks;
    if (sign > 0) {
        sched_shelve(shelf, split, batch);
    } else {
        sched_unshelve(shelf, batch);
    }
}

void sched_add_stretch(struct sched_task *task, const struct stretch *stretch) {
    struct sched_split *split = task->split;
    /* Most splits have one stretch for good, and a list would start with room for several. */
    if (split->stretches.capacity == 0) {
        split->stretches = (struct stretch_list){memory_zeroed(1, sizeof *stretch), .capacity = 1};
    }
    INSERT_IN_ORDER(&split->stretches, stretch);
    count_stretch(split, stretch, 1);
    if (split->phase->newest_stretch < stretch->id) split->phase->newest_stretch = stretch->id;
    task->next_record = stretch->end;
    task->finished = stretch->last;
    if (task->finished) split->phase->unfinished_tasks--;
    sched_requeue(task);
}

void sched_replace_stretch(struct sched_split *split, struct stretch *stretch,
                           const struct stretch *replacement) {
    count_stretch(split, stretch, -1);
    *stretch = *replacement;
    count_stretch(split, stretch, 1);
}

/* Parks, frees or creates the task that `batch` stands for, if it stands for one. */
static void update_task(struct sched *sched, struct sched_split *split, const struct batch *batch) {
    if (batch->count == 0) {
        struct sched_task *task = obtain_task(sched, split, batch->task.batch);
        task->parked = batch->state == BATCH_PARKED;
        sched_requeue(task);
    } else if (batch->state == BATCH_RETRIED) {
        obtain_task(sched, split, batch->id)->record_count = batch->count;
    }
}

void sched_add_batch(struct sched *sched, struct sched_split *split, const struct batch *batch) {
    INSERT_IN_ORDER(&split->batches, batch);
    count_batch(sched, split, batch, 1);
    update_task(sched, split, batch);
}

struct batch sched_settle_batch(struct sched *sched, struct sched_split *split, uint64_t batch,
                                enum batch_state state) {
    struct batch *found = sched_find_batch(split, batch);
    count_batch(sched, split, found, -1);
    found->state = state;
    count_batch(sched, split, found, 1);
    update_task(sched, split, found);

    struct batch settled = *found;
    if (settled.count == 0) {
        const struct batch *end = split->batches.items + --split->batches.count;
        memmove(found, found + 1, (end - found) * sizeof *found);
    }
    return settled;
}

static void empty_split(struct sched *sched, struct sched_split *split) {
    LIST_EACH (stretch, &split->stretches) count_stretch(split, stretch, -1);
    LIST_EACH (batch, &split->batches) count_batch(sched, split, batch, -1);
    LIST_EACH (retry, &split->retries) {
        end_task(*retry);
        sched_index_remove(&sched->retries_by_batch, *retry);
        free(*retry);
    }
    LIST_FREE(&split->stretches);
    LIST_FREE(&split->batches);
    LIST_FREE(&split->retries);
    end_task(&split->task);
}

void sched_clear_split(struct sched *sched, struct sched_split *split) {
    empty_split(sched, split);
    start_task(&split->task, split, 0);
}

void sched_free_splits(struct sched *sched, struct sched_phase *phase) {
    LIST_EACH (split, &phase->splits) {
        empty_split(sched, *split);
        free(*split);
    }
    LIST_FREE(&phase->splits);
}
