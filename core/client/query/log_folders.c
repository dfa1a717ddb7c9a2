#include "core/client/query/log_folders.h"

#include "core/net/messages/work.h"

#include <limits.h>
#include <sys/stat.h>

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool log_folders_add(const char *path, struct arena *arena, struct text_list *folders,
                     struct error *err) {
    char real[PATH_MAX];
    if (!realpath(path, real)) return error_set_errno(err, "--logs: cannot open %s", path);
    if (!is_folder(real))
        return error_set(err, "--logs: %s is a file; give the folder that holds it", path);
    if (!text_list_has(folders, real)) LIST_PUSH_IN(arena, folders, arena_copy_text(arena, real));
    return true;
}

static bool is_fit_name(const char *name) {
    return strcmp(name, "master") == 0 || worker_name_check(name, &(struct error){0});
}

static const char *name_after(const char *folder, const struct trove_list *troves,
                              struct arena *arena) {
    const char *name = strrchr(folder, '/') + 1;
    for (size_t number = troves->count + 1; !is_fit_name(name) || trove_find(troves, name);
         number++) {
        name = arena_format(arena, "n%zu", number);
    }
    return name;
}

static bool read_named(const char *value, const char *equals, struct arena *arena,
                       struct trove_list *troves, struct error *err) {
    const char *name = arena_copy(arena, (struct slice){value, (size_t)(equals - value)}).data;
    if (!is_fit_name(name)) {
        return error_set(err, "--logs: '%s' cannot name a node; use a name such as n1", name);
    }
    if (!trove_find(troves, name))
        LIST_PUSH_IN(arena, troves, (struct trove){.place = {.node = name}});
    return log_folders_add(equals + 1, arena, &trove_find(troves, name)->logs, err);
}

static bool read_unnamed(const char *value, struct arena *arena, struct trove_list *troves,
                         struct error *err) {
    struct trove trove = {0};
    if (!log_folders_add(value, arena, &trove.logs, err)) return false;
    LIST_EACH (folder, &trove.logs) trove.place.node = name_after(*folder, troves, arena);
    LIST_PUSH_IN(arena, troves, trove);
    return true;
}

/* A folder such as day=2024-05-01 is taken for what it is. Named nodes go first, so that no other
 * takes one's name. */
bool log_folders_read_troves(const struct text_list *values, struct arena *arena,
                             struct trove_list *troves, struct error *err) {
    struct text_list unnamed = {0};
    LIST_EACH (value, values) {
        const char *equals = strchr(*value, '=');
        if (!equals || memchr(*value, '/', (size_t)(equals - *value)) || is_folder(*value)) {
            LIST_PUSH_IN(arena, &unnamed, *value);
        } else if (!read_named(*value, equals, arena, troves, err)) {
            return false;
        }
    }
    LIST_EACH (value, &unnamed) {
        if (!read_unnamed(*value, arena, troves, err)) return false;
    }
    return true;
}
