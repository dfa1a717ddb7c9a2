#include "core/client/breakpoint.h"

#include "core/client/quantity.h"
#include "lua/observer.h"

static bool path_ends_with(const char *path, const char *end) {
    size_t size = strlen(path), end_size = strlen(end);
    return size >= end_size && strcmp(path + size - end_size, end) == 0 &&
           (size == end_size || path[size - end_size - 1] == '/');
}

static const struct source_file *find_file(const struct version *version, const char *name,
                                           struct error *err) {
    if (strncmp(name, "./", 2) == 0 && !version_file_named(version, name)) name += 2;
    const struct source_file *found = version_file_named(version, name);
    if (found || (found = version_module(version, name))) return found;
    struct buffer names = {0};
    size_t matches = 0;
    LIST_EACH (file, &version->files) {
        buffer_format(&names, "%s%s", names.size ? ", " : "", file->name);
        if (!path_ends_with(file->path, name)) continue;
        found = file;
        matches++;
    }
    error_format(err, "'%s' names %s of the job's files; choose from %s", name,
                 matches ? "several" : "none", buffer_text(&names));
    buffer_free(&names);
    return matches == 1 ? found : NULL;
}

bool breakpoint_place(struct breakpoint *breakpoint, const char *place,
                      const struct version *version, struct error *err) {
    const char *colon = strrchr(place, ':');
    uint64_t line;
    if (!quantity_read_count(colon ? colon + 1 : place, &line) || line == 0 || line > INT32_MAX) {
        return error_set(err, "'%s' is no place for a breakpoint; write FILE:LINE, as in %s:1",
                         place, version->files.items[0].name);
    }
    struct buffer name = {0};
    buffer_append(&name, place, colon ? (size_t)(colon - place) : 0);
    const struct source_file *file = find_file(version, buffer_text(&name), err);
    buffer_free(&name);
    if (!file) return false;
    breakpoint->file = file->name;
    breakpoint->line = (uint32_t)line;
    return breakpoint_resolve(breakpoint, file, err);
}
