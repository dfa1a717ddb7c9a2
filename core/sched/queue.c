/* The tasks that wait for a worker. */
#include "core/sched/private.h"

static bool precedes(const struct sched_task *a, const struct sched_task *b) {
    if (a->split != b->split) return a->split->number < b->split->number;
    return a->batch < b->batch;
}

static void place(struct sched_queue *queue, size_t position, struct sched_task *task) {
    queue->items[position] = task;
    task->queue_position = position;
}

/* Puts `task` in the heap, which has a hole at `position`. */
static void fill_hole(struct sched_queue *queue, size_t position, struct sched_task *task) {
    while (position > 0 && precedes(task, queue->items[(position - 1) / 2])) {
        place(queue, position, queue->items[(position - 1) / 2]);
        position = (position - 1) / 2;
    }
    for (size_t child = 2 * position + 1; child < queue->count; child = 2 * position + 1) {
        if (child + 1 < queue->count && precedes(queue->items[child + 1], queue->items[child])) {
            child++;
        }
        if (!precedes(queue->items[child], task)) break;
        place(queue, position, queue->items[child]);
        position = child;
    }
    place(queue, position, task);
}

void sched_unqueue(struct sched_task *task) {
    struct sched_queue *queue = task->queue;
    if (!queue) return;
    task->queue = NULL;
    struct sched_task *last = queue->items[--queue->count];
    if (last != task) fill_hole(queue, task->queue_position, last);
}

static struct sched_queue *queue_for(const struct sched_task *task) {
    struct sched_phase *phase = task->split->phase;
    if (task->runner || task->parked) return NULL;
    if (!task->finished) return &phase->unread;
    return TAILQ_EMPTY(&task->lost) ? NULL : &phase->damaged;
}

void sched_requeue(struct sched_task *task) {
    struct sched_queue *queue = queue_for(task);
    if (queue == task->queue) return;
    sched_unqueue(task);
    if (!queue) return;
    task->queue = queue;
    LIST_PUSH(queue, task);
    fill_hole(queue, queue->count - 1, task);
}
