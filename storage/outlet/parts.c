#include "storage/outlet/parts.h"

#include "core/base/memory.h"
#include "storage/fs/pattern.h"
#include "storage/outlet/outlet.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

char *parts_draft_folder(const struct destination *destination) {
    return memory_format("%s/parts", destination->draft);
}

char *parts_name(const struct output_shape *shape, unsigned index) {
    return memory_format("part-%05u%s%s", index, row_format_ending(shape->format),
                         packing_ending(shape->packing));
}

static bool names_part(const char *name) {
    return fnmatch("part-[0-9][0-9][0-9][0-9][0-9].@(tsv|csv|jsonl)?(.gz|.zst)", name,
                   FNM_EXTMATCH) == 0;
}

static bool refuse(const char *folder, const char *name, struct error *err) {
    return error_set(err,
                     "%s holds %s, which is no part of an earlier result and would be lost; move "
                     "it away, or choose a new or empty folder",
                     folder, name);
}

bool parts_list_remote(const char *folder, struct arena *arena, struct file_entry_list *parts,
                       struct error *err) {
    static const char OWN[] = "@(" OUTLET_SUCCESS_MARK "|" PATTERN_UNFINISHED_MARK "|.darn-*)";
    struct file_entry_list entries;
    *parts = (struct file_entry_list){0};
    if (!filesystem_list(folder, NULL, arena, &entries, err)) return false;
    LIST_EACH (entry, &entries) {
        if (fnmatch(OWN, entry->name, FNM_EXTMATCH | FNM_PATHNAME) == 0) continue;
        if (!names_part(entry->name)) return refuse(folder, entry->name, err);
        LIST_PUSH_IN(arena, parts, *entry);
    }
    return true;
}

static bool check_remote(const char *folder, struct error *err) {
    struct arena arena = {0};
    struct file_entry_list parts;
    bool ok = parts_list_remote(folder, &arena, &parts, err);
    arena_free(&arena);
    return ok;
}

static bool is_replaceable(DIR *folder, const char *name) {
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return true;
    struct stat status;
    return names_part(name) && fstatat(dirfd(folder), name, &status, 0) == 0 &&
           S_ISREG(status.st_mode);
}

bool parts_check_replaceable(const char *folder, struct error *err) {
    if (filesystem_is_remote(folder)) return check_remote(folder, err);
    DIR *listing = opendir(folder);
    if (!listing) return error_set_errno(err, "cannot write to %s", folder);
    const struct dirent *entry = readdir(listing);
    while (entry && is_replaceable(listing, entry->d_name)) entry = readdir(listing);
    bool ok = !entry || refuse(folder, entry->d_name, err);
    closedir(listing);
    return ok;
}
