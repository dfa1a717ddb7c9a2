#include "tests/support/scratch.h"

#include "core/base/arena.h"
#include "core/base/file.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Criterion gives each test its own process, and so its own copy of these. */
static struct arena arena;
static char folder[PATH_MAX];

static void require(bool succeeded, const char *action, const char *path) {
    cr_assert(succeeded, "cannot %s %s: %s", action, path, strerror(errno));
}

const char *scratch_folder(void) {
    if (*folder) return folder;
    const char *parent = getenv("TMPDIR");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/darn-test-XXXXXX", parent && *parent ? parent : "/tmp");
    require(mkdtemp(pattern) && realpath(pattern, folder), "make", pattern);
    return folder;
}

void scratch_enter(void) {
    require(chdir(scratch_folder()) == 0, "enter", folder);
}

void scratch_remove(void) {
    struct error err;
    bool removed = !*folder || file_remove_tree(folder, &err);
    *folder = '\0';
    arena_free(&arena);
    if (!removed) cr_assert_fail("%s", err.message);
}

const char *scratch_path(const char *name) {
    if (*name == '/') return arena_copy_text(&arena, name);
    return arena_format(&arena, "%s/%s", scratch_folder(), name);
}

static const char *make_parents(const char *name) {
    char *path = (char *)scratch_path(name);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        require(mkdir(path, 0777) == 0 || errno == EEXIST, "make", path);
        *slash = '/';
    }
    return path;
}

const char *scratch_make_folder(const char *name) {
    const char *path = make_parents(name);
    require(mkdir(path, 0777) == 0 || errno == EEXIST, "make", path);
    return path;
}

static const char *write_file(const char *name, struct slice bytes, int flags) {
    const char *path = make_parents(name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    require(descriptor >= 0 && file_write_all(descriptor, bytes), "write", path);
    close(descriptor);
    return path;
}

const char *scratch_write(const char *name, const char *text) {
    return write_file(name, slice_of_text(text), O_TRUNC);
}

const char *scratch_write_bytes(const char *name, struct slice bytes) {
    return write_file(name, bytes, O_TRUNC);
}

const char *scratch_append(const char *name, const char *text) {
    return write_file(name, slice_of_text(text), O_APPEND);
}

const char *scratch_link(const char *name, const char *target) {
    const char *path = make_parents(name);
    require(symlink(target, path) == 0, "link", path);
    return path;
}

bool scratch_exists(const char *name) {
    struct stat status;
    return lstat(scratch_path(name), &status) == 0;
}

static struct slice keep(struct buffer *bytes) {
    struct slice copy = arena_copy(&arena, buffer_slice(bytes));
    buffer_free(bytes);
    return copy;
}

struct slice scratch_read_bytes(const char *name) {
    struct buffer bytes = {0};
    struct error err;
    if (!file_read(scratch_path(name), &bytes, &err)) cr_assert_fail("%s", err.message);
    return keep(&bytes);
}

const char *scratch_read(const char *name) {
    return scratch_read_bytes(name).data;
}

static int is_real_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

const char *scratch_list(const char *name) {
    struct dirent **entries = NULL;
    int count = scandir(scratch_path(name), &entries, is_real_entry, alphasort);
    require(count >= 0, "list", name);
    struct buffer names = {0};
    for (int i = 0; i < count; i++) {
        buffer_format(&names, "%s%s", i ? " " : "", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return keep(&names).data;
}
