#include "core/client/breakpoint.h"

#include "core/base/quantity.h"
#include "debugger/patch/locate.h"
#include "lua/job/modules.h"
#include "lua/observe/observer.h"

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

static bool refuse_place(const char *text, const struct version *version, struct error *err) {
    return error_set(err,
                     "'%s' is no place in the job; write FILE:LINE, as in %s:1, or a function, as "
                     "in job.map",
                     text, version->files.items[0].name);
}

static bool find_function(const char *name, const struct version *version, struct arena *arena,
                          struct code_place *place, struct error *err) {
    const struct source_file_list *files = &version->files;
    struct outline *outlines = arena_zeroed(arena, files->count, sizeof *outlines);
    LIST_EACH (file, files)
        outlines[file - files->items] = outline_of(modules_code_of(file), arena);
    struct location_list locations = locate_name(name, files, outlines, arena);
    const struct location *found = NULL;
    LIST_EACH (location, &locations) {
        if (!location->old || location->old->kind != VALUE_FUNCTION) continue;
        if (found) {
            return error_set(err, "%s is defined at %s and at %s; write one of those", name,
                             location_label(found, files, arena),
                             location_label(location, files, arena));
        }
        found = location;
    }
    if (!found) return refuse_place(name, version, err);
    place->file = &files->items[found->file];
    place->line = (uint32_t)locate_line(place->file, found->old->value.data);
    return true;
}

static bool find_place(const char *text, const char *usual_file, const struct version *version,
                       struct arena *arena, struct code_place *place, struct error *err) {
    const char *colon = strrchr(text, ':');
    uint64_t line;
    if (!quantity_read_count(colon ? colon + 1 : text, &line)) {
        char *name = (char *)arena_copy_text(arena, text);
        if (colon) name[colon - text] = '.'; /* A method. */
        return find_function(name, version, arena, place, err);
    }
    if (line == 0 || line > INT32_MAX) return refuse_place(text, version, err);
    struct slice name = colon ? (struct slice){text, colon - text} : slice_of_text(usual_file);
    *place = (struct code_place){find_file(version, arena_copy(arena, name).data, err), line};
    return place->file != NULL;
}

bool code_place_read(const char *text, const char *usual_file, const struct version *version,
                     struct code_place *place, struct error *err) {
    struct arena arena = {0};
    bool is_found = find_place(text, usual_file, version, &arena, place, err);
    arena_free(&arena);
    return is_found;
}

bool breakpoint_place(struct breakpoint *breakpoint, const char *text,
                      const struct version *version, struct error *err) {
    struct code_place place;
    if (!code_place_read(text, version->files.items[0].name, version, &place, err)) return false;
    breakpoint->file = place.file->name;
    breakpoint->line = place.line;
    return breakpoint_resolve(breakpoint, place.file, err);
}
