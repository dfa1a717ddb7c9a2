/* $DARN_HOME may name a folder that holds other things too, so nothing is listed, overwritten or
 * removed here unless it bears darn's mark. */
#include "core/client/home.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/quantity.h"
#include "core/base/text.h"
#include "core/launch/bundle.h"
#include "core/net/cluster_secret.h"
#include "core/net/messages/pool.h"
#include "core/node/gateway/gateway.h"
#include "storage/stores/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAST_ID_FILE "last-run"         /* Its lock orders all who make or sweep folders. */
#define STARTING_MARKER "darn-starting" /* In a reserved folder. */
#define REMOVING_PREFIX ".darn-removing-"

const char *home_name(void) {
    const char *name = getenv("DARN_HOME");
    return name && *name ? name : ".darn";
}

static bool check_is_own_folder(const char *path, struct error *err) {
    struct stat facts;
    if (stat(path, &facts) < 0) return error_set_errno(err, "cannot open %s", path);
    if (S_ISDIR(facts.st_mode) && facts.st_uid == geteuid()) return true;
    return error_set(err, "%s %s; set DARN_HOME to a folder of your own", path,
                     S_ISDIR(facts.st_mode) ? "belongs to another user" : "is not a folder");
}

bool home_open(struct arena *arena, const char **home, struct error *err) {
    char path[PATH_MAX];
    *home = NULL;
    if (!realpath(home_name(), path)) {
        return errno == ENOENT || error_set_errno(err, "cannot open %s", home_name());
    }
    *home = arena_copy_text(arena, path);
    return check_is_own_folder(path, err);
}

static void hide_from_git(const char *home, struct arena *arena) {
    const char *path = arena_format(arena, "%s/.gitignore", home);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) return;
    file_write_all(descriptor, slice_of_text("*\n"));
    close(descriptor);
}

bool home_create(struct arena *arena, const char **home, struct error *err) {
    bool is_new = mkdir(home_name(), 0700) == 0;
    if (!is_new && errno != EEXIST) {
        return error_set(err, "cannot make %s: %s; set DARN_HOME to a folder that you can write",
                         home_name(), strerror(errno));
    }
    if (!home_open(arena, home, err)) return false;
    if (!*home) return error_set(err, "%s is a link to nothing; remove it", home_name());
    if (is_new) hide_from_git(*home, arena);
    return true;
}

const char *home_run_folder(const char *home, uint64_t id, struct arena *arena) {
    return arena_format(arena, "%s/%" PRIu64, home, id);
}

static bool list_names(const char *home, struct arena *arena, struct text_list *names,
                       struct error *err) {
    struct dirent **entries;
    int count = scandir(home, &entries, NULL, versionsort);
    if (count < 0) return error_set_errno(err, "cannot list %s", home);
    *names = (struct text_list){0};
    for (int index = 0; index < count; index++) {
        LIST_PUSH_IN(arena, names, arena_copy_text(arena, entries[index]->d_name));
        free(entries[index]);
    }
    free(entries);
    return true;
}

static bool read_id(const char *text, uint64_t *id) {
    return text[0] != '0' && quantity_read_count(text, id);
}

bool home_list_runs(const char *home, struct arena *arena, struct number_list *ids,
                    struct error *err) {
    *ids = (struct number_list){0};
    struct text_list names = {0};
    if (home && !list_names(home, arena, &names, err)) return false;
    LIST_EACH (name, &names) {
        uint64_t id;
        if (read_id(*name, &id) && run_folder_is_run(home_run_folder(home, id, arena))) {
            LIST_PUSH_IN(arena, ids, id);
        }
    }
    return true;
}

bool home_find_run(const char *home, const char *wanted, struct arena *arena, uint64_t *id,
                   struct error *err) {
    if (!wanted) {
        struct number_list ids;
        if (!home_list_runs(home, arena, &ids, err)) return false;
        if (ids.count == 0) {
            return error_set(err, "there are no runs in %s; 'darn run JOB INPUT' starts one",
                             home_name());
        }
        *id = ids.items[ids.count - 1];
    } else if (!home || !read_id(wanted, id) ||
               !run_folder_is_run(home_run_folder(home, *id, arena))) {
        return error_set(err, "there is no run '%s' in %s; 'darn runs' lists them", wanted,
                         home_name());
    }
    return check_is_own_folder(home_run_folder(home, *id, arena), err);
}

/* Returns the file of the last id, or -1. Closing it gives up the lock. */
static int lock_ids(const char *home, struct arena *arena, struct error *err) {
    const char *path = arena_format(arena, "%s/" LAST_ID_FILE, home);
    int descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX) == 0) return descriptor;
    error_format_errno(err, "cannot lock %s", path);
    if (descriptor >= 0) close(descriptor);
    return -1;
}

static uint64_t read_last_id(int ids) {
    char text[32] = "";
    return pread(ids, text, sizeof text - 1, 0) > 0 ? strtoull(text, NULL, 10) : 0;
}

/* The width is fixed, so that one write replaces all of the old number. */
static bool write_last_id(int ids, uint64_t id) {
    char text[32];
    int size = snprintf(text, sizeof text, "%20" PRIu64 "\n", id);
    return pwrite(ids, text, (size_t)size, 0) == size;
}

static const char *marker_of(const char *folder, struct arena *arena) {
    return arena_format(arena, "%s/" STARTING_MARKER, folder);
}

static bool is_own_file(const char *name) {
    const char *own[] = {LAST_ID_FILE, CLUSTER_SECRET_FILE, GATEWAY_LOCK, POOL_SOCKET,
                         BUNDLES_FOLDER};
    return text_list_has(&(struct text_list){.items = own, .count = COUNT_OF(own)}, name);
}

bool home_owns(const char *home, const char *path, struct arena *arena) {
    if (!file_lies_within(path, home) || strcmp(path, home) == 0) return false;
    const char *below = path + strlen(home) + 1;
    const char *name = arena_copy(arena, (struct slice){below, strcspn(below, "/")}).data;
    const char *folder = arena_format(arena, "%s/%s", home, name);
    uint64_t id;
    if (!read_id(name, &id)) return is_own_file(name);
    return run_folder_is_run(folder) || access(marker_of(folder, arena), F_OK) == 0;
}

static bool is_abandoned(const char *folder, struct arena *arena) {
    int marker = open(marker_of(folder, arena), O_RDWR | O_CLOEXEC);
    if (marker < 0) return false;
    bool abandoned = flock(marker, LOCK_EX | LOCK_NB) == 0 && !run_folder_is_run(folder);
    close(marker);
    return abandoned;
}

static bool is_being_removed(const char *name) {
    return slice_starts_with(slice_of_text(name), slice_of_text(REMOVING_PREFIX));
}

struct census {
    uint64_t run_count, highest_id;
};

/* The caller holds the lock. */
static struct census sweep(const char *home, struct arena *arena) {
    struct error ignored; /* What cannot be removed now is tried again next time. */
    struct text_list names = {0};
    list_names(home, arena, &names, &ignored);
    struct census census = {0};
    LIST_EACH (name, &names) {
        const char *path = arena_format(arena, "%s/%s", home, *name);
        uint64_t id;
        bool has_id = read_id(*name, &id);
        if (has_id && run_folder_is_run(path)) {
            census = (struct census){census.run_count + 1, id};
        } else if (has_id ? is_abandoned(path, arena) : is_being_removed(*name)) {
            file_remove_tree(path, &ignored);
        }
    }
    return census;
}

void home_sweep(const char *home, struct arena *arena) {
    struct error ignored;
    int ids = lock_ids(home, arena, &ignored);
    if (ids < 0) return;
    sweep(home, arena);
    close(ids);
}

static bool reserve_next(const char *home, int ids, struct arena *arena,
                         struct reservation *reservation, struct error *err) {
    struct census census = sweep(home, arena);
    if (census.run_count >= HOME_RUN_LIMIT) {
        return error_set(err,
                         "%s holds %s runs, and can take no more; 'darn clean --all' removes those "
                         "that have finished",
                         home_name(), text_count(census.run_count).text);
    }
    /* The file is not synced, so after a power cut the folders may be ahead of it. */
    uint64_t last = read_last_id(ids);
    reservation->id = last > census.highest_id ? last : census.highest_id;
    for (;;) {
        reservation->folder = home_run_folder(home, ++reservation->id, arena);
        if (mkdir(reservation->folder, 0700) == 0) break;
        if (errno != EEXIST) return error_set_errno(err, "cannot make %s", reservation->folder);
    }
    reservation->marker =
        open(marker_of(reservation->folder, arena), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (reservation->marker >= 0 && flock(reservation->marker, LOCK_EX) == 0 &&
        write_last_id(ids, reservation->id)) {
        return true;
    }
    error_format_errno(err, "cannot start a run in %s", home);
    if (reservation->marker >= 0) close(reservation->marker);
    struct error ignored;
    file_remove_tree(reservation->folder, &ignored);
    return false;
}

bool home_reserve(const char *home, struct arena *arena, struct reservation *reservation,
                  struct error *err) {
    int ids = lock_ids(home, arena, err);
    if (ids < 0) return false;
    bool reserved = reserve_next(home, ids, arena, reservation, err);
    close(ids);
    return reserved;
}

void home_keep(const struct reservation *reservation, struct arena *arena) {
    unlink(marker_of(reservation->folder, arena));
    close(reservation->marker);
}

void home_give_back(const char *home, const struct reservation *reservation, struct arena *arena) {
    struct error ignored; /* The reason for giving up is the error that matters. */
    file_remove_tree(reservation->folder, &ignored);
    close(reservation->marker);
    int ids = lock_ids(home, arena, &ignored);
    if (ids < 0) return;
    if (read_last_id(ids) == reservation->id) write_last_id(ids, reservation->id - 1);
    close(ids);
}

/* It stops at the first, so that removing all runs takes linear time. In doubt there is one. */
static bool has_any_run(const char *home, struct arena *arena) {
    DIR *folder = opendir(home);
    if (!folder) return true;
    bool has_run = false;
    uint64_t id;
    for (const struct dirent *entry; !has_run && (entry = readdir(folder));) {
        has_run =
            read_id(entry->d_name, &id) && run_folder_is_run(home_run_folder(home, id, arena));
    }
    closedir(folder);
    return has_run;
}

bool home_remove_run(const char *home, uint64_t id, struct arena *arena, struct error *err) {
    const char *folder = home_run_folder(home, id, arena);
    const char *hidden = arena_format(arena, "%s/" REMOVING_PREFIX "%" PRIu64, home, id);
    if (rename(folder, hidden) < 0) return error_set_errno(err, "cannot remove %s", folder);
    return file_remove_tree(hidden, err) &&
           (has_any_run(home, arena) ||
            file_remove_tree(arena_format(arena, "%s/" BUNDLES_FOLDER, home), err));
}
