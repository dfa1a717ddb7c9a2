#include "core/base/memory.h"
#include "core/sched/private.h"

#include <assert.h>
#include <search.h>

void *sched_index_find(const struct sched_index *index, uint64_t id) {
    void **node = tfind(&id, &index->root, numbers_compare);
    return node ? *node : NULL;
}

void sched_index_add(struct sched_index *index, void *object) {
    void **node = tsearch(object, &index->root, numbers_compare);
    if (!node) memory_exhausted(sizeof object);
    assert(*node == object);
}

void sched_index_remove(struct sched_index *index, void *object) {
    tdelete(object, &index->root, numbers_compare);
}
