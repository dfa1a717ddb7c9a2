/* A file takes one rename. A folder that replaces another is exchanged with it, which leaves the
 * earlier result where the new parts were, and exchanging again after a crash would bring it back.
 * So the draft of a folder is a wrapper, and beside the parts it first gets a *mark* named after
 * the earlier result's inode. A folder that has a mark is never moved into place. */
#include "storage/outlet/local_publish.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "storage/outlet/outlet.h"
#include "storage/outlet/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_move(const struct destination *destination, struct error *err) {
    return error_set_errno(err, "cannot move the result to %s", destination->path);
}

/* With the draft gone, an earlier call must have moved it. */
static bool check_published(const struct destination *destination, struct error *err) {
    return access(destination->path, F_OK) == 0 || outlet_fail_as_gone(destination, err);
}

static bool move_file(const struct destination *destination, struct error *err) {
    if (rename(destination->draft, destination->path) == 0) return true;
    return errno == ENOENT ? check_published(destination, err) : fail_to_move(destination, err);
}

static char *mark_path(const struct destination *destination, const struct stat *folder) {
    return memory_format("%s/earlier-%ju", destination->draft, (uintmax_t)folder->st_ino);
}

static bool has_mark(const struct destination *destination, const struct stat *folder) {
    char *mark = mark_path(destination, folder);
    bool exists = access(mark, F_OK) == 0;
    free(mark);
    return exists;
}

static bool mark_earlier(const struct destination *destination, struct error *err) {
    struct stat earlier;
    if (stat(destination->path, &earlier) != 0) return fail_to_move(destination, err);
    char *mark = mark_path(destination, &earlier);
    bool ok = file_make_folder(mark, err) && file_sync_parent(mark, err);
    free(mark);
    return ok;
}

/* For file systems that cannot exchange, such as NFS. The result is absent between the steps. */
static bool replace_in_two_steps(const struct destination *destination, const char *parts,
                                 struct error *err) {
    char *aside = memory_format("%s/earlier", destination->draft);
    bool is_aside = rename(destination->path, aside) == 0;
    bool ok = is_aside && rename(parts, destination->path) == 0;
    if (!ok) fail_to_move(destination, err);
    if (!ok && is_aside) rename(aside, destination->path);
    free(aside);
    return ok;
}

static bool move_folder(const struct destination *destination, const char *parts,
                        struct error *err) {
    struct stat status;
    if (stat(parts, &status) != 0) {
        return errno == ENOENT ? check_published(destination, err) : fail_to_move(destination, err);
    }
    if (has_mark(destination, &status)) return check_published(destination, err);
    if (rename(parts, destination->path) == 0) return true;
    if (errno != ENOTEMPTY && errno != EEXIST) return fail_to_move(destination, err);

    /* Files may have been put there since the run began. */
    if (!parts_check_replaceable(destination->path, err) || !mark_earlier(destination, err)) {
        return false;
    }
    if (renameat2(AT_FDCWD, parts, AT_FDCWD, destination->path, RENAME_EXCHANGE) == 0) return true;
    if (errno != EINVAL && errno != ENOSYS) return fail_to_move(destination, err);
    return replace_in_two_steps(destination, parts, err);
}

bool local_publish(const struct destination *destination, struct error *err) {
    char *parts = parts_draft_folder(destination);
    bool moved =
        destination->is_folder ? move_folder(destination, parts, err) : move_file(destination, err);
    free(parts);
    if (!moved || !file_sync_parent(destination->path, err)) return false;
    local_abandon(destination);
    return true;
}

/* A draft that cannot be removed costs only space, so that is not reported. */
void local_abandon(const struct destination *destination) {
    struct error ignored;
    char *parts = parts_draft_folder(destination);
    /* The mark must outlast the folder that it marks. */
    if (!destination->is_folder || file_remove_tree(parts, &ignored)) {
        file_remove_tree(destination->draft, &ignored);
    }
    free(parts);
}
