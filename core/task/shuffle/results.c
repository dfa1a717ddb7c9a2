/* A stored result is a varint key size + 1 and the key, or KEY_IS_GROUP, and then the value.
 *
 * A record may fill many chunks. Rolling it back rewinds the writer, so that later chunks replace
 * them; any that are not replaced lie past the last chunk, where no reader looks. */
#include "core/task/shuffle/results.h"

#include "core/base/memory.h"
#include "core/task/shuffle/chunk_writer.h"

enum { KEY_IS_GROUP = 0 };

struct results {
    struct chunk_writer writer;
    struct buffer stored;
    struct slice group;
    uint64_t position;

    /* The writer as the record found it. Only the size of its chunk is meaningful. */
    struct chunk_writer mark;
    struct buffer marked_chunk; /* The bytes of that chunk, once the writer has moved past it. */
    bool put_any;
};

struct results *results_create(struct depot *depot, uint64_t output) {
    struct results *results = memory_zeroed(1, sizeof *results);
    chunk_writer_start(&results->writer, depot, (struct chunk_name){.output = output}, 0);
    results->mark = results->writer;
    return results;
}

void results_free(struct results *results) {
    if (!results) return;
    chunk_writer_free(&results->writer);
    buffer_free(&results->stored);
    buffer_free(&results->marked_chunk);
    free(results);
}

void results_begin(struct results *results, struct slice group, uint64_t position) {
    results->group = group;
    results->position = position;
}

static bool is_in_marked_chunk(const struct results *results) {
    return results->writer.name.index == results->mark.name.index;
}

static bool put_chunk(struct results *results, struct error *err) {
    if (is_in_marked_chunk(results)) {
        results->marked_chunk.size = 0;
        buffer_append(&results->marked_chunk, results->writer.chunk.data, results->mark.chunk.size);
    }
    results->put_any = true;
    return chunk_writer_put(&results->writer, false, err);
}

bool results_add(struct results *results, struct slice key, const struct datum *value,
                 struct error *err) {
    struct buffer *stored = &results->stored;
    stored->size = 0;
    if (slice_equal(key, results->group)) {
        varint_append(stored, KEY_IS_GROUP);
    } else {
        varint_append(stored, key.size + 1);
        buffer_append_slice(stored, key);
    }
    datum_append(stored, value);

    struct chunk_writer *writer = &results->writer;
    bool same_group = writer->entry_count > results->mark.entry_count;
    size_t entry_bytes = (same_group ? 0 : results->group.size) + stored->size;
    if (chunk_writer_is_full(writer, entry_bytes) && !put_chunk(results, err)) return false;
    return chunk_writer_add(writer, results->group, same_group, results->position,
                            buffer_slice(stored), err);
}

bool results_commit(struct results *results, struct error *err) {
    (void)err; /* The record's entries are already in place. */
    results->mark = results->writer;
    return true;
}

void results_rollback(struct results *results) {
    struct buffer chunk = results->writer.chunk;
    if (!is_in_marked_chunk(results)) {
        chunk.size = 0;
        buffer_append_slice(&chunk, buffer_slice(&results->marked_chunk));
    }
    chunk.size = results->mark.chunk.size;
    results->writer = results->mark;
    results->writer.chunk = chunk;
}

bool results_finish(struct results *results, struct written *written, struct error *err) {
    struct chunk_writer *writer = &results->writer;
    *written = (struct written){0};
    if (writer->entry_count == 0) {
        if (results->put_any) writer->depot->drop(writer->depot, writer->name.output, 0);
        return true;
    }
    if (!chunk_writer_put(writer, true, err)) return false;
    *written = (struct written){.run_count = 1, .digest = writer->digest};
    return true;
}

void results_unpack(struct slice group, struct slice stored, struct slice *key,
                    struct slice *value) {
    uint64_t key_code = KEY_IS_GROUP;
    varint_take(&stored, &key_code);
    if (key_code == KEY_IS_GROUP) {
        *key = group;
        *value = stored;
    } else {
        *key = slice_at_most(stored, key_code - 1);
        *value = slice_after(stored, key->size);
    }
}
