#include "storage/parcel/layout.h"

#include "core/base/encoding/varint.h"
#include "storage/fs/location.h"

#include <endian.h>
#include <inttypes.h>
#include <sys/param.h>
#include <xxhash.h>

enum { NAME_DIGITS = 16 };

struct header {
    uint64_t checksum, index_bytes;
};

const char *parcel_url(const char *folder, uint64_t output, uint32_t file, struct arena *arena) {
    const char *name = arena_format(arena, "%0*" PRIx64, NAME_DIGITS, output);
    return location_join(folder, file ? arena_format(arena, "%s.%u", name, file) : name, arena);
}

uint64_t parcel_of_file(const char *name, bool *is_head) {
    if (strspn(name, "0123456789abcdef") != NAME_DIGITS) return 0;
    *is_head = !name[NAME_DIGITS];
    return *is_head || name[NAME_DIGITS] == '.' ? strtoull(name, NULL, 16) : 0;
}

void parcel_index_encode(uint64_t output, const struct parcel_index *index, struct buffer *out) {
    struct buffer entries = {0};
    LIST_EACH (entry, index) {
        varint_append(&entries, entry->name.run);
        varint_append(&entries, entry->name.partition);
        varint_append(&entries, entry->name.index);
        varint_append(&entries, entry->file);
        varint_append(&entries, entry->size);
    }
    struct header header = {htole64(XXH3_64bits_withSeed(entries.data, entries.size, output)),
                            htole64(entries.size)};
    buffer_append(out, &header, sizeof header);
    buffer_append_slice(out, buffer_slice(&entries));
    buffer_free(&entries);
}

static struct header header_of(struct slice start) {
    struct header header = {0};
    if (start.size >= sizeof header) memcpy(&header, start.data, sizeof header);
    return (struct header){le64toh(header.checksum), le64toh(header.index_bytes)};
}

uint64_t parcel_index_bytes(struct slice start) {
    return PARCEL_HEADER_BYTES + MIN(header_of(start).index_bytes, UINT32_MAX);
}

static bool take_number(struct slice *bytes, uint32_t *number) {
    uint64_t wide;
    bool ok = varint_take(bytes, &wide) && wide <= UINT32_MAX;
    *number = (uint32_t)wide;
    return ok;
}

static bool take_entry(struct slice *bytes, struct parcel_entry *entry) {
    return take_number(bytes, &entry->name.run) && take_number(bytes, &entry->name.partition) &&
           take_number(bytes, &entry->name.index) && take_number(bytes, &entry->file) &&
           take_number(bytes, &entry->size) && entry->size > 0;
}

bool parcel_index_decode(uint64_t output, struct slice start, struct parcel_index *index) {
    uint64_t first_offset = parcel_index_bytes(start);
    if (start.size < first_offset) return false;
    struct slice unread = slice_after(slice_at_most(start, first_offset), PARCEL_HEADER_BYTES);
    if (XXH3_64bits_withSeed(unread.data, unread.size, output) != header_of(start).checksum) {
        return false;
    }
    struct parcel_entry last = {.offset = first_offset};
    while (unread.size > 0) {
        struct parcel_entry entry = {.name.output = output, .offset = last.offset + last.size};
        if (!take_entry(&unread, &entry)) return false;
        if (entry.file != last.file) entry.offset = entry.file ? 0 : first_offset;
        LIST_PUSH(index, entry);
        last = entry;
    }
    return index->count > 0;
}

static int compare_to_entry(const void *name, const void *entry) {
    return chunk_names_compare(*(const struct chunk_name *)name,
                               ((const struct parcel_entry *)entry)->name);
}

const struct parcel_entry *parcel_index_find(const struct parcel_index *index,
                                             struct chunk_name name) {
    if (index->count == 0) return NULL;
    return bsearch(&name, index->items, index->count, sizeof *index->items, compare_to_entry);
}
