#include "core/base/memory.h"
#include "core/sched/private.h"

#include <assert.h>
#include <search.h>

static int compare_ids(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void *sched_index_find(const struct sched_index *index, uint64_t id) {
    void **node = tfind(&id, &index->root, compare_ids);
    return node ? *node : NULL;
}

void sched_index_add(struct sched_index *index, void *object) {
    void **node = tsearch(object, &index->root, compare_ids);
    if (!node) memory_exhausted(sizeof object);
    assert(*node == object);
}

void sched_index_remove(struct sched_index *index, void *object) {
    tdelete(object, &index->root, compare_ids);
}
