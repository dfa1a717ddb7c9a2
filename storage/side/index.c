#include "storage/side/index.h"

#include "core/base/memory.h"
#include "storage/side/build.h"
#include "storage/side/layout.h"
#include "storage/side/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct open_index {
    struct side_index index;
    uint64_t identity;
    struct open_index *next;
};

static struct open_index *open_indexes;
static struct arena open_arena;

static uint64_t identity_of(const struct side_file *file) {
    struct buffer encoded = {0};
    schema_encode(&side_file_schema, file, &encoded);
    uint64_t identity = XXH3_64bits_withSeed(encoded.data, encoded.size, INDEX_LAYOUT);
    buffer_free(&encoded);
    return identity;
}

static const struct side_index *find_open(uint64_t identity) {
    struct open_index *open = open_indexes;
    while (open && open->identity != identity) open = open->next;
    return open ? &open->index : NULL;
}

static bool read_header(struct slice bytes, struct side_index *index, struct error *err) {
    const struct index_header *header = (const struct index_header *)bytes.data;
    if (bytes.size < sizeof *header || header->rows_offset > bytes.size ||
        header->slots_offset + header->slot_count * sizeof(uint64_t) != bytes.size)
        return error_set(err, "it is damaged; remove it, and darn builds it again");
    *index = (struct side_index){.row_count = header->row_count,
                                 .rows_offset = header->rows_offset,
                                 .rows_end = header->rows_end,
                                 .bytes = bytes.data};
    struct slice content = slice_after(slice_at_most(bytes, header->rows_offset), sizeof *header);
    return schema_decode(&input_file_schema, content, &open_arena, &index->content, err);
}

static const struct side_index *map_index(int descriptor, const struct side_file *file,
                                          struct error *err) {
    struct stat status;
    void *bytes = descriptor < 0 || fstat(descriptor, &status) != 0
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED) {
        error_format_errno(err, "cannot map it");
        return NULL;
    }
    struct open_index open = {.identity = identity_of(file), .next = open_indexes};
    if (!read_header((struct slice){bytes, (size_t)status.st_size}, &open.index, err)) {
        munmap(bytes, (size_t)status.st_size);
        return NULL;
    }
    schema_copy(&side_file_schema, file, &open_arena, &open.index.source);
    open_indexes = arena_allocate(&open_arena, sizeof open);
    *open_indexes = open;
    return &open_indexes->index;
}

struct order {
    const char *folder;
    const struct side_file *file;
};

static bool write_index(int descriptor, const void *what, struct error *err) {
    const struct order *order = what;
    char *content = side_find(order->folder, order->file, err);
    bool ok = content && side_build_index(order->file, content, descriptor, err);
    free(content);
    return ok;
}

/* Returns its path, for free(), or NULL. */
static char *create_index(const char *folder, const struct side_file *file, struct error *err) {
    char *path = memory_format("%s/%s.%016" PRIx64, folder, file->digest, identity_of(file));
    if (side_create(path, write_index, &(struct order){folder, file}, err)) return path;
    free(path);
    return NULL;
}

const struct side_index *side_index_open(const char *folder, const struct side_file *file,
                                         struct error *err) {
    const struct side_index *index = find_open(identity_of(file));
    char *path = index ? NULL : create_index(folder, file, err);
    if (!path) return index;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    index = map_index(descriptor, file, err);
    if (!index) error_format_prefix(err, "%s, the index of %s", path, file->name);
    if (descriptor >= 0) close(descriptor);
    free(path);
    return index;
}

const struct side_index *side_index_open_private(const struct side_file *file, struct error *err) {
    const struct side_index *index = find_open(identity_of(file));
    if (index) return index;
    FILE *scratch = tmpfile();
    if (!scratch) {
        error_format_errno(err, "cannot make a temporary file for the index of %s", file->name);
        return NULL;
    }
    if (side_build_index(file, file->path, fileno(scratch), err)) {
        index = map_index(fileno(scratch), file, err);
        if (!index) error_format_prefix(err, "the index of %s", file->name);
    }
    fclose(scratch);
    return index;
}

bool side_index_prepare(const char *folder, const struct side_file_list *files, struct error *err) {
    LIST_EACH (file, files) {
        char *path = side_keep(folder, file, err) ? create_index(folder, file, err) : NULL;
        if (!path) return error_prefix(err, "darn.lookup");
        free(path);
    }
    return true;
}

struct side_row side_index_row(const struct side_index *index, uint64_t row) {
    return layout_row(index->bytes, row);
}

uint64_t side_index_find(const struct side_index *index, struct slice key) {
    struct slot_search search = layout_search(index->bytes, key);
    uint64_t row;
    do {
        row = layout_next_candidate(&search);
    } while (row && !slice_equal(layout_row(index->bytes, row).key, key));
    return row;
}

uint64_t side_index_find_number(const struct side_index *index, struct slice numeral,
                                uint64_t *rival) {
    struct slot_search search = layout_search(index->bytes, numeral);
    uint64_t found = 0;
    *rival = 0;
    for (uint64_t row; (row = layout_next_candidate(&search));) {
        struct slice key = layout_row(index->bytes, row).key;
        if (slice_equal(key, numeral) || numerals_agree(key, numeral))
            *(found ? rival : &found) = row;
    }
    return found;
}
