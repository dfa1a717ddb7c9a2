#include "core/task/shuffle/chunk_writer.h"

void chunk_writer_free(struct chunk_writer *writer) {
    buffer_free(&writer->chunk);
}

static void start_chunk(struct chunk_writer *writer) {
    writer->chunk.size = 0;
    buffer_reserve(&writer->chunk, CHUNK_HEADER_BYTES);
    writer->chunk.size = CHUNK_HEADER_BYTES;
    writer->position = 0;
}

void chunk_writer_start(struct chunk_writer *writer, struct depot *depot, struct chunk_name name,
                        uint64_t entry_estimate) {
    writer->depot = depot;
    writer->name = name;
    writer->entry_count = 0;
    writer->entry_estimate = entry_estimate;
    start_chunk(writer);
}

/* With nothing better to go by, a partition that has not ended is taken to be half written. */
static uint64_t estimate_entries(const struct chunk_writer *writer, bool last) {
    if (last) return writer->entry_count;
    return writer->entry_estimate > writer->entry_count ? writer->entry_estimate
                                                        : 2 * writer->entry_count;
}

bool chunk_writer_put(struct chunk_writer *writer, bool last, struct error *err) {
    char *header = writer->chunk.data;
    struct slice chunk = buffer_slice(&writer->chunk);
    word_store(header + CHUNK_ESTIMATE_OFFSET, estimate_entries(writer, last));
    header[CHUNK_LAST_OFFSET] = (char)last;
    word_store(header, chunk_checksum(writer->name, chunk));
    if (!writer->depot->put(writer->depot, writer->name, chunk, err)) return false;
    writer->digest = XXH3_64bits_withSeed(header, CHUNK_ESTIMATE_OFFSET, writer->digest);
    writer->name.index++;
    start_chunk(writer);
    return true;
}
