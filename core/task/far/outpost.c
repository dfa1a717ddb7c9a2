#include "core/task/far/outpost.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/task/far/far_input.h"
#include "storage/side/store.h"
#include "storage/stores/run_folder.h"

static struct {
    struct courier courier;
    const char *folder, *side_folder; /* NULL unless the process is an outpost. */
    struct arena arena;
} outpost;

void outpost_open(const char *master_address, const char *folder, uint64_t patience_ms) {
    outpost_close();
    struct arena *arena = &outpost.arena;
    outpost.courier = (struct courier){.address = arena_copy_text(arena, master_address),
                                       .patience_ms = patience_ms};
    outpost.folder = arena_copy_text(arena, folder);
    outpost.side_folder = arena_format(arena, "%s/" RUN_FOLDER_SIDE, folder);
}

bool outpost_is_open(void) {
    return outpost.folder != NULL;
}

void outpost_close(void) {
    courier_close(&outpost.courier);
    arena_free(&outpost.arena);
    outpost.folder = outpost.side_folder = NULL;
}

static bool download(int descriptor, const void *what, struct error *err) {
    const struct side_file *file = what;
    char *path = memory_format(RUN_FOLDER_SIDE "/%s", file->digest);
    bool ok = courier_copy(&outpost.courier, path, descriptor, outpost.side_folder, err);
    free(path);
    return ok;
}

static bool supply_file(const struct side_file *file, struct error *err) {
    if (side_is_kept(outpost.side_folder, file)) return true;
    if (!file_make_folder(outpost.folder, err)) return false;
    /* This fails unless the machine has the very content at the submitter's path. */
    if (side_keep(outpost.side_folder, file, err)) return true;
    char *path = memory_format("%s/%s", outpost.side_folder, file->digest);
    bool ok = side_create(path, download, file, err) || error_prefix(err, "%s", file->name);
    free(path);
    return ok;
}

static bool supply_files(const struct side_file_list *files, struct error *err) {
    LIST_EACH (file, files) {
        if (!supply_file(file, err)) return false;
    }
    return true;
}

bool outpost_supply(const struct version *version, struct settings *settings, struct error *err) {
    if (!outpost.folder) return true;
    settings->side_folder = outpost.side_folder;
    return supply_files(&version->side_files, err) && supply_files(&version->c_modules, err);
}

void outpost_route(struct input_file_list *files, struct arena *arena) {
    if (outpost.folder) far_input_route(files, &outpost.courier, arena);
}
