#include "storage/side/build.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "storage/input/lines.h"
#include "storage/input/plan.h"
#include "storage/side/key_reader.h"
#include "storage/side/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

enum { BLOCK_BYTES = 256 << 10, KEY_EXCERPT_BYTES = 60 };

struct building {
    const struct side_file *file;
    int descriptor;
    struct buffer pending;
    uint64_t written_bytes;
    struct index_header header;
};

static bool fail_to_write(const struct building *building, struct error *err) {
    return error_set_errno(err, "cannot write the index of %s", building->file->name);
}

static bool flush(struct building *building, struct error *err) {
    if (!file_write_all(building->descriptor, buffer_slice(&building->pending)))
        return fail_to_write(building, err);
    building->written_bytes += building->pending.size;
    building->pending.size = 0;
    return true;
}

static bool add_row(struct building *building, struct key_reader *keys, const struct line *line,
                    struct error *err) {
    struct slice key;
    bool has_key = line->too_long
                       ? error_set(err, "the row is over %s", text_bytes(LINE_LIMIT_BYTES).text)
                       : key_reader_read(keys, line->text, &key, err);
    if (!has_key)
        return error_prefix(err, "%s:%" PRIu64, building->file->name, line->place.line + 1);
    struct stored_row row = {0, line->place.line + 1, (uint32_t)key.size,
                             (uint32_t)line->text.size};
    buffer_append(&building->pending, &row, sizeof row);
    buffer_append_slice(&building->pending, key);
    buffer_append_slice(&building->pending, line->text);
    building->header.row_count++;
    return building->pending.size < BLOCK_BYTES || flush(building, err);
}

static bool add_rows(struct building *building, const struct input_file *content,
                     struct error *err) {
    struct key_reader keys;
    if (!key_reader_open(&keys, building->file, content, err)) return false;
    struct split whole = {.file_count = 1, .part_count = 1};
    struct lines *lines = lines_open(&whole, content, (struct slice){0});
    struct line line;
    uint64_t blank_count;
    enum lines_outcome outcome;
    do {
        outcome = lines_next(lines, UINT64_MAX, &line, &blank_count, err);
    } while (outcome == LINES_LINE && add_row(building, &keys, &line, err));
    lines_close(lines);
    key_reader_close(&keys);
    return outcome == LINES_END && flush(building, err);
}

static bool refuse_repeat(const struct side_file *file, const struct side_row *row,
                          uint64_t first_line, struct error *err) {
    struct buffer key = {0};
    text_append_excerpt(&key, row->key, KEY_EXCERPT_BYTES);
    error_format(err,
                 "%s:%" PRIu64 ": the key '%s' is also on line %" PRIu64
                 "; remove one, or add many = true to get a list of rows for each key",
                 file->name, row->line, buffer_text(&key), first_line);
    buffer_free(&key);
    return false;
}

static bool fill_slots(const struct building *building, char *bytes, struct error *err) {
    const struct index_header *header = &building->header;
    uint64_t *slots = (uint64_t *)(bytes + header->slots_offset);
    for (uint64_t offset = header->rows_offset; offset < header->rows_end;) {
        struct side_row row = layout_row(bytes, offset);
        struct slot_search search = layout_search(bytes, row.key);
        uint64_t earlier;
        do {
            earlier = layout_next_candidate(&search);
        } while (earlier && !slice_equal(layout_row(bytes, earlier).key, row.key));
        if (earlier && !building->file->repeats_keys)
            return refuse_repeat(building->file, &row, layout_row(bytes, earlier).line, err);
        if (earlier) ((struct stored_row *)(bytes + offset))->earlier = earlier;
        slots[search.position] = (search.hash & ~SLOT_OFFSET_MASK) | offset;
        offset = row.next;
    }
    return true;
}

static bool add_slots(struct building *building, struct error *err) {
    struct index_header *header = &building->header;
    header->rows_end = building->written_bytes;
    /* Whoever parses a row may read a little past it, as with any line. */
    header->slots_offset = (header->rows_end + LINE_PADDING_BYTES + 7) / 8 * 8;
    header->slot_count = 1;
    while (header->slot_count <= header->row_count + header->row_count / 2) header->slot_count *= 2;
    size_t size = header->slots_offset + header->slot_count * sizeof(uint64_t);
    /* A full disk must show here, and not as a signal in the mapping. */
    errno = posix_fallocate(building->descriptor, 0, (off_t)size);
    char *bytes =
        errno ? MAP_FAILED
              : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, building->descriptor, 0);
    if (bytes == MAP_FAILED) return fail_to_write(building, err);
    memcpy(bytes, header, sizeof *header);
    bool ok = fill_slots(building, bytes, err);
    munmap(bytes, size);
    return ok;
}

bool side_build_index(const struct side_file *file, const char *path, int descriptor,
                      struct error *err) {
    struct arena arena = {0};
    struct building building = {.file = file, .descriptor = descriptor};
    struct input_file content;
    bool ok = plan_survey_file(file->name, path, &file->input, &arena, &content, err);
    if (ok) {
        buffer_append(&building.pending, &building.header, sizeof building.header);
        schema_encode(&input_file_schema, &content, &building.pending);
        building.header.rows_offset = building.pending.size;
        ok = add_rows(&building, &content, err) && add_slots(&building, err);
    }
    buffer_free(&building.pending);
    arena_free(&arena);
    return ok;
}
