/* From paths to files. */
#include "storage/input/plan.h"

#include "core/base/file.h"
#include "storage/fs/ahead.h"
#include "storage/input/opened.h"
#include "storage/input/plan_remote.h"
#include "storage/input/spool.h"
#include "storage/input/survey.h"
#include "storage/input/survey_threads.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <glob.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { IS_LINK = 1 }; /* In an entry's `fts_number`. */

struct finder {
    const struct input_shape *input;
    const char *spool_folder;
    struct arena *arena;
    struct input_file_list *files;
    size_t waiting_count; /* The last of `files`, which are local and yet to be surveyed. */

    /* Neighbours share these, and asking again for each would cost more than reading it. */
    struct slice folder;     /* As the last file's name has it, through its last slash. */
    const char *real_folder; /* Its path, with a slash at its end; or NULL. */
    dev_t stored_device;     /* The last one whose files proved not to be generated; or 0. */
};

static bool fail_to_read(const char *name, struct error *err) {
    return error_set_errno(err, "cannot read %s", name);
}

bool plan_survey_file(const char *name, const char *path, const struct input_shape *input,
                      struct arena *arena, struct input_file *file, struct error *err) {
    file->name = arena_copy_text(arena, name);
    file->path = arena_copy_text(arena, path);
    file->origin = "";
    return survey_file(file, input, arena, err);
}

static bool survey_waiting(struct finder *finder, struct error *err) {
    size_t count = finder->waiting_count;
    finder->waiting_count = 0;
    return count == 0 || survey_in_threads(finder->files->items + finder->files->count - count,
                                           count, finder->input, finder->arena, err);
}

static void add_file(struct finder *finder, const char *name, const char *path) {
    LIST_PUSH_IN(finder->arena, finder->files,
                 (struct input_file){.name = arena_copy_text(finder->arena, name),
                                     .path = arena_copy_text(finder->arena, path),
                                     .origin = ""});
    finder->waiting_count++;
}

/* A stream can be read only once, so it is left alone if an earlier file is refused. */
static bool add_stream(struct finder *finder, const char *name, int descriptor, struct error *err) {
    if (!survey_waiting(finder, err)) return false;
    char *copy = spool_copy(descriptor, name, finder->spool_folder, err);
    if (!copy) return false;
    add_file(finder, name, copy);
    bool ok = survey_waiting(finder, err);
    if (!ok) unlink(copy);
    free(copy);
    return ok;
}

static bool add_copy(struct finder *finder, const char *name, struct error *err) {
    int descriptor = open(name, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) return fail_to_read(name, err);
    bool ok = add_stream(finder, name, descriptor, err);
    close(descriptor);
    return ok;
}

/* The kernel makes such a file up anew for each reader, and its size means nothing. */
static bool is_generated(struct finder *finder, const char *path, dev_t device) {
    struct statfs system;
    if (device == finder->stored_device || statfs(path, &system) != 0) return false;
    switch (system.f_type) {
    case PROC_SUPER_MAGIC:
    case SYSFS_MAGIC:
    case CGROUP_SUPER_MAGIC:
    case CGROUP2_SUPER_MAGIC:
    case DEBUGFS_MAGIC: return true;
    default: finder->stored_device = device; return false;
    }
}

/* As realpath(), for a name whose last part is no link. */
static bool resolve_folder_of(struct finder *finder, const char *name, char path[PATH_MAX]) {
    const char *last_part = basename(name);
    struct slice folder = {name, (size_t)(last_part - name)};
    if (finder->real_folder && slice_equal(folder, finder->folder))
        return snprintf(path, PATH_MAX, "%s%s", finder->real_folder, last_part) < PATH_MAX;
    if (!realpath(name, path)) return false;
    finder->folder = arena_copy(finder->arena, folder);
    finder->real_folder =
        arena_copy(finder->arena, (struct slice){path, (size_t)(basename(path) - path)}).data;
    return true;
}

static bool add_regular(struct finder *finder, const char *name, dev_t device, bool is_link,
                        struct error *err) {
    char path[PATH_MAX];
    /* /dev/stdin can lead to a deleted file, which has no path that a worker could open. */
    bool has_path = is_link ? realpath(name, path) != NULL : resolve_folder_of(finder, name, path);
    if (!has_path || is_generated(finder, name, device)) return add_copy(finder, name, err);
    add_file(finder, name, path);
    return true;
}

/* fts notices a link to a folder that it is inside, but not one to a folder above the root. */
static bool leads_back_to(const char *folder, const char *root) {
    char path[PATH_MAX];
    return realpath(folder, path) && file_lies_within(root, path);
}

static bool add_entry(struct finder *finder, FTS *walk, FTSENT *entry, const char *root,
                      struct error *err) {
    bool is_below_root = entry->fts_level > FTS_ROOTLEVEL;
    if (is_below_root && (entry->fts_name[0] == '.' ||
                          (entry->fts_info == FTS_D && leads_back_to(entry->fts_path, root)))) {
        fts_set(walk, entry, FTS_SKIP);
        return true;
    }
    switch (entry->fts_info) {
    case FTS_SL: /* The walk comes to it again, as what it leads to. */
        entry->fts_number = IS_LINK;
        fts_set(walk, entry, FTS_FOLLOW);
        return true;
    case FTS_F:
        return add_regular(finder, entry->fts_path, entry->fts_statp->st_dev,
                           entry->fts_number == IS_LINK, err);
    case FTS_SLNONE:
        if (access(entry->fts_path, F_OK) != 0 && errno == ELOOP) return true;
        return error_set(err, "%s is a broken link; mend or remove it", entry->fts_path);
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS: errno = entry->fts_errno; return fail_to_read(entry->fts_path, err);
    default: return true; /* Pipes and devices may never end, so they are read only if named. */
    }
}

static int compare_entries(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(struct finder *finder, const char *name, struct error *err) {
    char root[PATH_MAX];
    if (!realpath(name, root)) return fail_to_read(name, err);
    FTS *walk = fts_open((char *[]){(char *)name, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         compare_entries);
    if (!walk) return fail_to_read(name, err);
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        ok = add_entry(finder, walk, entry, root, err);
    }
    if (ok && errno != 0) ok = fail_to_read(name, err);
    fts_close(walk);
    return ok;
}

static bool add_path(struct finder *finder, const char *name, struct error *err) {
    struct stat status;
    if (lstat(name, &status) != 0) return fail_to_read(name, err);
    bool is_link = S_ISLNK(status.st_mode);
    if (is_link && stat(name, &status) != 0) return fail_to_read(name, err);
    if (S_ISDIR(status.st_mode)) return add_folder(finder, name, err);
    if (!S_ISREG(status.st_mode)) return add_copy(finder, name, err);
    return add_regular(finder, name, status.st_dev, is_link, err);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_matches(struct finder *finder, const char *pattern, struct error *err) {
    glob_t matches = {0};
    bool ok = glob(pattern, GLOB_NOSORT, NULL, &matches) == 0;
    if (ok) {
        /* glob's own order depends on the locale. */
        qsort(matches.gl_pathv, matches.gl_pathc, sizeof *matches.gl_pathv, compare_paths);
    } else {
        error_format(err, "no file matches %s; check the pattern", pattern);
    }
    for (size_t i = 0; ok && i < matches.gl_pathc; i++) {
        ok = add_path(finder, matches.gl_pathv[i], err);
    }
    globfree(&matches);
    return ok;
}

static bool add_argument(struct finder *finder, const char *name, struct error *err) {
    if (strcmp(name, "-") == 0) return add_stream(finder, "(standard input)", STDIN_FILENO, err);
    if (filesystem_is_remote(name)) {
        return survey_waiting(finder, err) &&
               plan_add_remote_files(name, finder->input, finder->arena, finder->files, err);
    }
    bool is_pattern = strpbrk(name, "*?[") && access(name, F_OK) != 0;
    return is_pattern ? add_matches(finder, name, err) : add_path(finder, name, err);
}

bool plan_find_files(const struct text_list *paths, const struct input_shape *input,
                     const char *spool_folder, struct arena *arena, struct input_file_list *files,
                     struct error *err) {
    *files = (struct input_file_list){0};
    struct finder finder = {
        .input = input, .spool_folder = spool_folder, .arena = arena, .files = files};
    for (size_t i = 0; i < paths->count; i++) {
        const char *name = paths->items[i];
        size_t count_before = files->count;
        if (!add_argument(&finder, name, err)) return false;
        if (files->count == count_before) {
            return error_set(err, "%s holds no files; hidden ones are read only if named", name);
        }
    }
    return survey_waiting(&finder, err);
}

bool plan_refresh_file(struct input_file *file, const struct input_shape *input,
                       struct arena *arena, bool *changed, struct error *err) {
    struct opened opened;
    enum opened_state state;
    *changed = false;
    if (!opened_open(&opened, file, err)) return false;
    bool compared = opened_compare(&opened, &state, err);
    opened_close(&opened);
    if (!compared || state == OPENED_INTACT) return compared;

    struct input_file fresh = *file;
    ahead_drop(file->path);
    if (!survey_file(&fresh, input, arena, err)) return false;
    *file = fresh;
    *changed = true;
    return true;
}
