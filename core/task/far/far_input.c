/* A URL is master://TWIN/PATH. A *twin* is a file here that is probably a copy of the master's. It
 * is read in its place, and the master, given the hash of each piece, sends only those that differ.
 * TWIN is its index, or absent. */
#include "core/task/far/far_input.h"

#include "core/base/memory.h"
#include "storage/input/opened.h"

#include <sys/param.h>
#include <xxhash.h>

#define PREFIX "master://"

/* A file system has no context but its URLs. */
static struct {
    struct courier *courier;
    struct text_list twins;
} routes;

static const char *path_of(const char *url) {
    return strchr(url + strlen(PREFIX), '/');
}

static const char *twin_of(const char *url) {
    const char *index = url + strlen(PREFIX);
    return *index == '/' ? NULL : routes.twins.items[strtoul(index, NULL, 10)];
}

static struct file_facts facts_of(const struct file_piece *piece) {
    return (struct file_facts){
        .kind = piece->kind, .size = piece->size, .modified_ns = piece->modified_ns};
}

static bool describe(const char *url, struct file_facts *facts, struct error *err) {
    struct file_piece piece;
    if (!courier_fetch(routes.courier, &(struct piece_request){.path = path_of(url)}, &piece, err))
        return false;
    *facts = facts_of(&piece);
    return true;
}

static void guess_from_twin(const char *twin, struct piece_request *request, struct buffer *out) {
    size_t start = out->size;
    struct file_range range = {twin, request->offset, request->count, out, {0}};
    struct error ignored; /* The master has the bytes. */
    request->has_guess = filesystem_read(&range, 1, &ignored) && out->size > start;
    if (request->has_guess) request->guess = XXH3_64bits(out->data + start, out->size - start);
}

static bool read_piece(struct file_range *range, struct piece_request request, struct error *err) {
    size_t start = range->out->size;
    const char *twin = twin_of(range->url);
    if (twin) guess_from_twin(twin, &request, range->out);
    struct file_piece piece;
    if (!courier_fetch(routes.courier, &request, &piece, err)) return false;
    if (piece.kind != FILE_REGULAR)
        return error_set(err, "%s is gone from the master's machine; put it back", request.path);
    if (!piece.is_as_guessed) range->out->size = start;
    buffer_append_slice(range->out, piece.bytes);
    range->facts = facts_of(&piece);
    return true;
}

static bool read_range(struct file_range *range, struct error *err) {
    size_t start = range->out->size;
    for (size_t done = 0; done < range->count && range->out->size - start == done;) {
        struct piece_request request = {.path = path_of(range->url),
                                        .offset = range->offset + done,
                                        .count = MIN(range->count - done, FILE_PIECE_BYTES)};
        if (!read_piece(range, request, err)) return false;
        done += request.count;
    }
    return true;
}

static bool read_ranges(struct file_range *ranges, size_t count, struct error *err) {
    for (size_t i = 0; i < count; i++) {
        if (!read_range(&ranges[i], err)) return false;
    }
    return true;
}

static const char *route(const struct input_file *file, struct arena *arena) {
    const char *twin = NULL;
    const char *const places[] = {file->path, file->origin};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        enum likeness likeness = *places[i] ? opened_likeness(file, places[i]) : LIKENESS_NONE;
        if (likeness == LIKENESS_SAME) return places[i];
        if (likeness == LIKENESS_PROBABLE) twin = places[i];
    }
    if (!twin) return arena_format(arena, PREFIX "%s", file->path);
    LIST_PUSH_IN(arena, &routes.twins, twin);
    return arena_format(arena, PREFIX "%zu%s", routes.twins.count - 1, file->path);
}

void far_input_route(struct input_file_list *files, struct courier *courier, struct arena *arena) {
    static const struct filesystem THROUGH_MASTER = {
        .scheme = "master", .describe = describe, .read = read_ranges};
    filesystem_install(&THROUGH_MASTER);
    routes.courier = courier;
    routes.twins = (struct text_list){0};
    LIST_EACH (file, files) {
        if (!filesystem_is_remote(file->path)) file->path = route(file, arena);
    }
}
