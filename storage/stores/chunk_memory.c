#include "storage/stores/chunk_memory.h"

#include "core/base/memory.h"

/* Its place in a list that doubles, and the allocator's header. Most chunks of a small job are
 * smaller than this. */
enum { OVERHEAD_BYTES = 2 * sizeof(struct remembered_chunk) + 32 };

static size_t output_position(const struct chunk_memory *memory, uint64_t id) {
    size_t low = 0, high = memory->outputs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memory->outputs.items[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static size_t chunk_position(const struct remembered_output *output, struct chunk_name name) {
    size_t low = 0, high = output->chunks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (chunk_names_compare(output->chunks.items[middle].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct remembered_output *chunk_memory_find(const struct chunk_memory *memory, uint64_t output) {
    size_t position = output_position(memory, output);
    bool is_there =
        position < memory->outputs.count && memory->outputs.items[position].id == output;
    return is_there ? &memory->outputs.items[position] : NULL;
}

const struct remembered_chunk *chunk_memory_seek(const struct chunk_memory *memory,
                                                 struct chunk_name name) {
    const struct remembered_output *output = chunk_memory_find(memory, name.output);
    if (!output) return NULL;
    size_t position = chunk_position(output, name);
    return position < output->chunks.count ? &output->chunks.items[position] : NULL;
}

static struct remembered_output *add_output(struct chunk_memory *memory, uint64_t id) {
    size_t position = output_position(memory, id), later = memory->outputs.count - position;
    LIST_PUSH(&memory->outputs, (struct remembered_output){0});
    struct remembered_output *output = &memory->outputs.items[position];
    memmove(output + 1, output, later * sizeof *output);
    *output = (struct remembered_output){.id = id};
    return output;
}

static void add_chunk(struct remembered_output *output, struct remembered_chunk chunk) {
    size_t position = chunk_position(output, chunk.name), later = output->chunks.count - position;
    LIST_PUSH(&output->chunks, chunk);
    struct remembered_chunk *place = &output->chunks.items[position];
    memmove(place + 1, place, later * sizeof *place);
    *place = chunk;
}

/* Drops the output's chunks from `first` to `last`, with both. */
static void drop_between(struct chunk_memory *memory, struct chunk_name first,
                         struct chunk_name last) {
    struct remembered_output *output = chunk_memory_find(memory, first.output);
    if (!output) return;
    struct remembered_chunk *chunks = output->chunks.items;
    size_t begin = chunk_position(output, first), end = begin;
    for (; end < output->chunks.count && chunk_names_compare(chunks[end].name, last) <= 0; end++) {
        memory->held_bytes -= chunks[end].bytes.size + OVERHEAD_BYTES;
        free((char *)chunks[end].bytes.data);
    }
    memmove(chunks + begin, chunks + end, (output->chunks.count - end) * sizeof *chunks);
    output->chunks.count -= end - begin;
}

bool chunk_memory_put(struct chunk_memory *memory, struct chunk_name name, struct slice bytes) {
    drop_between(memory, name, name);
    if (memory->held_bytes + bytes.size + OVERHEAD_BYTES > memory->limit_bytes) return false;
    memory->held_bytes += bytes.size + OVERHEAD_BYTES;
    char *copy = memcpy(memory_resize(NULL, bytes.size + 1, 1), bytes.data, bytes.size);
    add_chunk(chunk_memory_find(memory, name.output) ?: add_output(memory, name.output),
              (struct remembered_chunk){name, {copy, bytes.size}});
    return true;
}

void chunk_memory_drop_run(struct chunk_memory *memory, uint64_t output, uint32_t run) {
    drop_between(memory, (struct chunk_name){output, run, 0, 0},
                 (struct chunk_name){output, run, UINT32_MAX, UINT32_MAX});
}

void chunk_memory_discard(struct chunk_memory *memory, uint64_t output) {
    struct remembered_output *found = chunk_memory_find(memory, output);
    if (!found) return;
    drop_between(memory, (struct chunk_name){.output = output},
                 (struct chunk_name){output, UINT32_MAX, UINT32_MAX, UINT32_MAX});
    LIST_FREE(&found->chunks);
    size_t later = --memory->outputs.count - (size_t)(found - memory->outputs.items);
    memmove(found, found + 1, later * sizeof *found);
}

void chunk_memory_free(struct chunk_memory *memory) {
    while (memory->outputs.count > 0) {
        chunk_memory_discard(memory, memory->outputs.items[memory->outputs.count - 1].id);
    }
    LIST_FREE(&memory->outputs);
}
