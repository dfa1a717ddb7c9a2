/* Finds the groups in a rising stream of sorting keys. A zeroed grouper is ready. */
#pragma once

#include "core/base/encoding/key.h"

struct grouper {
    struct buffer group; /* Of the last key. */
    uint64_t count;      /* Of the keys that it has had. */
    struct buffer scratch;
};

/* Returns the key's place in its group, from 0. */
static inline uint64_t grouper_admit(struct grouper *grouper, struct slice key) {
    if (grouper->count == 0 || !key_is_in_group(key, buffer_slice(&grouper->group))) {
        grouper->group.size = grouper->count = 0;
        buffer_append_slice(&grouper->group, key_group(key, &grouper->scratch));
    }
    return grouper->count++;
}

static inline void grouper_free(struct grouper *grouper) {
    buffer_free(&grouper->group);
    buffer_free(&grouper->scratch);
}
