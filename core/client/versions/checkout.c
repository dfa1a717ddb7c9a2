#include "core/client/versions/checkout.h"

#include "core/base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char *host_name(struct arena *arena) {
    struct utsname names = {0};
    uname(&names);
    return arena_copy_text(arena, names.nodename);
}

/* Containers and cloned machines share their names, and often their paths. */
static const char *mark_of(const char *directory, struct arena *arena) {
    struct statx facts = {0};
    if (statx(AT_FDCWD, directory, 0, STATX_INO | STATX_BTIME, &facts) != 0) return "absent";
    return arena_format(arena, "%" PRIu64 " %" PRId64 ".%" PRIu32, (uint64_t)facts.stx_ino,
                        (int64_t)facts.stx_btime.tv_sec, facts.stx_btime.tv_nsec);
}

void checkout_mark_submitter(struct run *run, struct arena *arena) {
    run->submitter = host_name(arena);
    run->directory_mark = mark_of(run->settings.directory, arena);
}

bool checkout_is_at_submitter(const struct run *run, struct arena *arena) {
    return strcmp(run->submitter, host_name(arena)) == 0 &&
           strcmp(run->directory_mark, mark_of(run->settings.directory, arena)) == 0;
}

static bool leads_out(const char *name) {
    return *name == '/' || strncmp(name, "../", strlen("../")) == 0 || strstr(name, "/../");
}

static const char *below(const char *path, const char *folder) {
    const char *rest = path + strlen(folder);
    return rest + strspn(rest, "/");
}

static const char *from_start(const struct checkout *checkout, const char *name) {
    bool is_inside = *name == '/' && file_lies_within(name, checkout->started_in);
    return checkout->is_second && is_inside ? below(name, checkout->started_in) : name;
}

static const char *path_of(const struct checkout *checkout, const char *name, struct arena *arena) {
    const char *prefix = checkout->moved_prefix;
    bool is_moved = prefix && strncmp(name, prefix, strlen(prefix)) == 0;
    name = is_moved ? below(name, prefix) : from_start(checkout, name);
    return *name == '/' ? name : arena_format(arena, "%s/%s", checkout->folder, name);
}

bool checkout_make_here(const struct run *run, const struct version *version, struct arena *arena,
                        struct checkout *checkout, struct error *err) {
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here)) return error_set_errno(err, "cannot find the current folder");
    *checkout =
        (struct checkout){arena_copy_text(arena, here), run->settings.directory, NULL, true};
    const char *job = version->files.items[0].name;
    if (leads_out(from_start(checkout, job))) {
        size_t folder_bytes = (size_t)(strrchr(job, '/') - job) + 1;
        checkout->moved_prefix = arena_copy(arena, (struct slice){job, folder_bytes}).data;
    }
    return true;
}

bool checkout_find(const struct run *run, const struct version *version, bool is_remote,
                   struct arena *arena, struct checkout *checkout, struct error *err) {
    const char *directory = run->settings.directory, *job = version->files.items[0].name;
    struct checkout here;
    *checkout = (struct checkout){.folder = directory, .started_in = directory};
    if (!is_remote && !run->settings.may_roam) return true;
    if (!checkout_make_here(run, version, arena, &here, err)) return false;
    bool has_job = access(path_of(&here, job, arena), F_OK) == 0;
    if (checkout_is_at_submitter(run, arena) && (!has_job || strcmp(here.folder, directory) == 0))
        return true;
    *checkout = here;
    if (!has_job) checkout->moved_prefix = NULL;
    return true;
}

void checkout_place_version(const struct checkout *checkout, struct version *version,
                            struct arena *arena) {
    LIST_EACH (file, &version->files) file->path = path_of(checkout, file->name, arena);
    LIST_EACH (file, &version->side_files) file->path = path_of(checkout, file->name, arena);
    LIST_EACH (file, &version->c_modules) file->path = path_of(checkout, file->name, arena);
}

void checkout_place_settings(const struct checkout *checkout, struct settings *settings) {
    settings->directory = checkout->folder;
    LIST_EACH (lib, &settings->libs) *lib = from_start(checkout, *lib);
}

bool checkout_holds(const struct checkout *checkout, const char *path) {
    return file_lies_within(path, checkout->folder) && !leads_out(below(path, checkout->folder));
}
