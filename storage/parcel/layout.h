/* A *parcel* is one output, as files in a folder on any file system. Its chunks lie in name order
 * in the files OUTPUT.1, OUTPUT.2 and so on, and the last of them in the *head*, OUTPUT. Most
 * parcels are only a head. It is written last, so a parcel that has one is whole.
 *
 *   head   checksum of the index, size of the index (8 bytes each, little-endian), index, chunks
 *   index  for each chunk, as varints: run, partition, index, file (0 for the head), size */
#pragma once

#include "core/model/chunk.h"

enum { PARCEL_HEADER_BYTES = 16 };

struct parcel_entry {
    struct chunk_name name;
    uint32_t file;
    uint32_t size;
    uint64_t offset; /* In its file. It is not stored. */
};
DEFINE_LIST(parcel_index, struct parcel_entry);

const char *parcel_url(const char *folder, uint64_t output, uint32_t file, struct arena *arena);
/* The output that a file in the folder belongs to, or 0 if it is no parcel's. */
uint64_t parcel_of_file(const char *name, bool *is_head);

/* Appends all that a head has before its chunks. */
void parcel_index_encode(uint64_t output, const struct parcel_index *index, struct buffer *out);
/* How much that is, for a head that begins with `start`. */
uint64_t parcel_index_bytes(struct slice start);
/* Fills `index`, a list on the heap. False if it is damaged, cut short or another output's. */
bool parcel_index_decode(uint64_t output, struct slice start, struct parcel_index *index);
const struct parcel_entry *parcel_index_find(const struct parcel_index *index,
                                             struct chunk_name name);
