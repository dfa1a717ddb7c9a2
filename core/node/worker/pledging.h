/* Takes an executor's pledge to the master, after all of the attempt's output. */
#pragma once

#include "core/net/link.h"
#include "storage/stores/chunk_store.h"

/* Zeroed, it has nothing to send. */
struct pledging {
    struct buffer pledge; /* The frame's body. */
    struct chunk_name next;
};

void pledging_begin(struct pledging *pledging, uint64_t attempt, const struct frame *pledge);
/* Sends more, for as long as the master keeps up. */
void pledging_advance(struct pledging *pledging, struct chunk_store *chunks, struct link *master);
void pledging_end(struct pledging *pledging);
