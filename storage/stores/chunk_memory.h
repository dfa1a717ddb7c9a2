/* Chunks in this process's memory, up to a limit. Zeroed, it is empty and takes none. */
#pragma once

#include "core/model/chunk.h"

struct remembered_chunk {
    struct chunk_name name;
    struct slice bytes;
};
DEFINE_LIST(remembered_chunk_list, struct remembered_chunk);

struct remembered_output {
    uint64_t id;
    bool is_sealed;
    struct remembered_chunk_list chunks; /* In name order. */
};
DEFINE_LIST(remembered_output_list, struct remembered_output);

struct chunk_memory {
    size_t limit_bytes, held_bytes;
    struct remembered_output_list outputs; /* In order of id. */
};

void chunk_memory_free(struct chunk_memory *memory);

/* Copies the chunk, unless there is no room. Either way, one of the same name is dropped. */
bool chunk_memory_put(struct chunk_memory *memory, struct chunk_name name, struct slice bytes);
/* These last until the next change. NULL if there is none. */
struct remembered_output *chunk_memory_find(const struct chunk_memory *memory, uint64_t output);
/* The first chunk of its output that is not before `name`. */
const struct remembered_chunk *chunk_memory_seek(const struct chunk_memory *memory,
                                                 struct chunk_name name);

void chunk_memory_drop_run(struct chunk_memory *memory, uint64_t output, uint32_t run);
void chunk_memory_discard(struct chunk_memory *memory, uint64_t output);
