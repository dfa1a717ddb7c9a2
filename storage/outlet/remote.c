#include "storage/outlet/remote.h"

#include "storage/fs/location.h"
#include "storage/hdfs/files.h"
#include "storage/outlet/outlet.h"
#include "storage/outlet/parts.h"
#include "storage/s3/files.h"

/* What follows `folder` in `path`, or NULL if it does not lie there. With `merges_slashes`, several
 * count as one. */
static const char *path_within(const char *path, const char *folder, bool merges_slashes) {
    if (merges_slashes) path += strspn(path, "/"), folder += strspn(folder, "/");
    if (!*folder) return path;
    while (*folder && *folder == *path) {
        bool merges = merges_slashes && *folder == '/';
        folder += merges ? strspn(folder, "/") : 1;
        path += merges ? strspn(path, "/") : 1;
    }
    return !*folder && (!*path || *path == '/') ? path : NULL;
}

/* A name node goes by many names, so there the file itself must tell. */
static bool would_replace(const struct destination *destination, const char *input,
                          struct arena *arena, bool *replaces, struct error *err) {
    *replaces = false;
    if (!filesystem_is_remote(input)) return true;
    const struct filesystem *ours = filesystem_of(destination->path, err);
    const struct filesystem *theirs = filesystem_of(input, err);
    bool on_hdfs = hdfs_owns(ours) && hdfs_owns(theirs);
    struct location to = location_of(destination->path, arena), from = location_of(input, arena);
    const char *rest = path_within(from.path, to.path, on_hdfs);
    if (!rest || (*rest && !destination->is_folder)) return true;
    *replaces = (on_hdfs || (s3_owns(ours) && s3_owns(theirs))) &&
                strcmp(to.authority, from.authority) == 0;
    if (*replaces || !on_hdfs) return true;
    struct file_facts here, there;
    if (!filesystem_describe(location_join(to.root, from.path, arena), &here, err) ||
        !filesystem_describe(input, &there, err)) {
        return false;
    }
    *replaces = here.edition == there.edition;
    return true;
}

static bool check_unprotected(const char *name, const struct destination *destination,
                              const struct text_list *protected_paths, struct error *err) {
    struct arena scratch = {0};
    bool ok = true, replaces;
    for (size_t i = 0; ok && i < protected_paths->count; i++) {
        const char *input = protected_paths->items[i];
        ok = would_replace(destination, input, &scratch, &replaces, err) &&
             (!replaces || outlet_fail_as_protected(name, input, err));
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

/* On S3 a folder's draft lies inside it, since rights are often given for just that prefix. */
static const char *name_draft(const struct destination *destination, const char *run_id,
                              struct arena *arena) {
    const char *path = destination->path;
    const char *name = outlet_name_draft(path, run_id, arena);
    return destination->is_folder && outlet_kind_of(destination) == &S3_OUTLET
               ? location_join(path, name, arena)
               : location_beside(path, name, arena);
}

bool remote_resolve(const char *url, const char *run_id, const struct text_list *protected_paths,
                    struct arena *arena, struct destination *destination, struct error *err) {
    struct location location = location_of(url, arena);
    struct slice path = slice_of_text(url);
    while (path.size > strlen(location.root) && path.data[path.size - 1] == '/') path.size--;
    *destination = (struct destination){.path = arena_copy(arena, path).data};
    struct file_facts facts;
    if (!filesystem_describe(destination->path, &facts, err)) return false;
    destination->is_folder = url[path.size] || facts.kind == FILE_FOLDER;
    if (destination->is_folder && facts.kind == FILE_REGULAR) {
        return error_set(err, "cannot write to %s: %s is a file; choose another -o", url,
                         destination->path);
    }
    const struct outlet_kind *kind = outlet_kind_of(destination);
    if (kind != &S3_OUTLET && path.size == strlen(location.root)) {
        return error_set(err, "%s cannot be replaced; choose a folder inside it", url);
    }
    destination->draft = name_draft(destination, run_id, arena);
    return check_unprotected(url, destination, protected_paths, err) &&
           (facts.kind != FILE_FOLDER || parts_check_replaceable(destination->path, err)) &&
           kind->probe(destination, url, err);
}
