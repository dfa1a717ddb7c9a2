#include "storage/stores/spares.h"

#include "core/base/file.h"
#include "storage/stores/run_folder.h"

#include <dirent.h>
#include <stdio.h>

static void move(const char *folder, const char *from, const char *to) {
    struct arena arena = {0};
    rename(arena_format(&arena, "%s/%s", folder, from), arena_format(&arena, "%s/%s", folder, to));
    arena_free(&arena);
}

void spares_set_aside(const char *folder) {
    move(folder, RUN_FOLDER_WORKERS, RUN_FOLDER_SPARE);
}

void spares_take_back(const char *folder) {
    move(folder, RUN_FOLDER_SPARE, RUN_FOLDER_WORKERS);
}

/* They are moved before they are removed, so that their own master finds all of them or none. */
void spares_remove_others(const char *folder) {
    struct arena arena = {0};
    struct error ignored;
    const char *bin = arena_format(&arena, "%s/%s.gone", folder, RUN_FOLDER_SPARE);
    DIR *home = opendir(arena_format(&arena, "%s/..", folder));
    for (const struct dirent *entry; home && (entry = readdir(home));) {
        const char *other = arena_format(&arena, "%s/../%s", folder, entry->d_name);
        if (*entry->d_name == '.' || !run_folder_is_run(other)) continue;
        if (rename(arena_format(&arena, "%s/%s", other, RUN_FOLDER_SPARE), bin) != 0) continue;
        file_remove_tree(bin, &ignored);
    }
    if (home) closedir(home);
    arena_free(&arena);
}
