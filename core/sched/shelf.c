/* Finds parked batches by their event. */
#include "core/base/memory.h"
#include "core/sched/private.h"

/* Exists while it has a batch. */
struct event_group {
    uint64_t event;
    struct sched_parked_chain batches;
};

static struct event_group *obtain_group(struct sched_shelf *shelf, uint32_t event) {
    struct event_group *group = sched_index_find(&shelf->by_event, event);
    if (group) return group;
    group = memory_zeroed(1, sizeof *group);
    group->event = event;
    TAILQ_INIT(&group->batches);
    sched_index_add(&shelf->by_event, group);
    return group;
}

void sched_shelve(struct sched_shelf *shelf, struct sched_split *split, const struct batch *batch) {
    struct event_group *group = obtain_group(shelf, batch->event);
    struct sched_parked *parked = memory_zeroed(1, sizeof *parked);
    parked->batch = batch->id;
    parked->split = split;
    sched_index_add(&shelf->by_batch, parked);
    TAILQ_INSERT_TAIL(&shelf->all, parked, on_shelf);
    TAILQ_INSERT_TAIL(&group->batches, parked, of_event);
}

void sched_unshelve(struct sched_shelf *shelf, const struct batch *batch) {
    struct event_group *group = sched_index_find(&shelf->by_event, batch->event);
    struct sched_parked *parked = sched_index_find(&shelf->by_batch, batch->id);
    sched_index_remove(&shelf->by_batch, parked);
    TAILQ_REMOVE(&shelf->all, parked, on_shelf);
    TAILQ_REMOVE(&group->batches, parked, of_event);
    free(parked);
    if (!TAILQ_EMPTY(&group->batches)) return;
    sched_index_remove(&shelf->by_event, group);
    free(group);
}

const struct sched_parked *sched_first_parked(const struct sched_shelf *shelf, uint32_t event) {
    if (event == 0) return TAILQ_FIRST(&shelf->all);
    const struct event_group *group = sched_index_find(&shelf->by_event, event);
    return group ? TAILQ_FIRST(&group->batches) : NULL;
}
