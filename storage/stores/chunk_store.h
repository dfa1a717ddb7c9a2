/* A worker's partitions. They can be recomputed, so they are not synced while the worker runs: they
 * survive its death, and after a power cut the store starts empty. */
#pragma once

#include "core/model/chunk.h"

struct chunk_store;

/* Where else chunks are. */
struct chunk_reserve {
    struct slice (*get)(void *owner, struct chunk_name name); /* May be NULL. */
    void *owner;
};

/* Waits for any earlier owner of `folder` to end. Outputs that were never sealed are deleted. */
struct chunk_store *chunk_store_open(const char *folder, struct error *err);
/* Either makes the store durable, or removes its folder. */
void chunk_store_close(struct chunk_store *chunks, bool keep);

/* From now on it holds up to this much in memory, and only the rest on disk. An output with any
 * part in memory ends with the process, unless the store is closed and kept. 0 at first. */
void chunk_store_allow_memory(struct chunk_store *chunks, size_t limit_bytes);

/* After a failure, whatever was put since the last seal may be gone. */
bool chunk_store_put(struct chunk_store *chunks, struct chunk_name name, struct slice bytes,
                     struct error *err);
/* Marks the output as whole. */
bool chunk_store_seal(struct chunk_store *chunks, uint64_t output, struct error *err);
/* The chunk, which lasts until the store's next use; empty if there is none. */
struct slice chunk_store_get(struct chunk_store *chunks, struct chunk_name name);

/* From now on, chunk_store_get() also looks there. */
void chunk_store_set_reserve(struct chunk_store *chunks, struct chunk_reserve reserve);
/* Moves `*name` to the first chunk of its output that is not before it. False if there is none. */
bool chunk_store_seek(struct chunk_store *chunks, struct chunk_name *name);

void chunk_store_drop_run(struct chunk_store *chunks, uint64_t output, uint32_t run);
void chunk_store_discard(struct chunk_store *chunks, uint64_t output);

/* Appends the sealed outputs to a list in `arena`. */
void chunk_store_list(struct chunk_store *chunks, struct arena *arena, struct number_list *outputs);
