#include "core/node/worker/lodging.h"

#include "core/base/file.h"
#include "core/net/tcp.h"
#include "core/task/far/station.h"
#include "storage/telemetry/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static enum lodging_outcome lock(struct lodging *lodging, const char *folder, struct error *err) {
    lodging->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lodging->lock >= 0 && flock(lodging->lock, LOCK_EX | LOCK_NB) == 0) return LODGING_TAKEN;
    bool is_busy = errno == EWOULDBLOCK;
    error_format_errno(err, "cannot lock %s", folder);
    if (is_busy) error_format(err, "another worker of this name still has %s", folder);
    if (lodging->lock >= 0) close(lodging->lock);
    return is_busy ? LODGING_BUSY : LODGING_FAILED;
}

enum lodging_outcome lodging_take(struct lodging *lodging, const char *parent,
                                  const struct address *run, const char *name, struct error *err) {
    struct arena *arena = &lodging->arena;
    arena_reset(arena);
    const char *folder = arena_format(arena, "%s/%s.%s", parent, run->token, name);
    if (!file_make_folder(parent, err) || !file_make_folder(folder, err) ||
        !file_make_folder(arena_format(arena, "%s/" STATION_WORK, folder), err)) {
        return LODGING_FAILED;
    }
    enum lodging_outcome outcome = lock(lodging, folder, err);
    if (outcome != LODGING_TAKEN) return outcome;
    lodging->folder = folder;
    lodging->store_folder = arena_format(arena, "%s/partitions", folder);
    return LODGING_TAKEN;
}

void lodging_leave(struct lodging *lodging) {
    struct error err;
    if (lodging->folder && access(lodging->store_folder, F_OK) != 0) {
        file_remove_tree(arena_format(&lodging->arena, "%s/" STATION_CACHE, lodging->folder), &err);
        file_remove_tree(arena_format(&lodging->arena, "%s/" TELEMETRY_FOLDER, lodging->folder),
                         &err);
        rmdir(arena_format(&lodging->arena, "%s/" STATION_WORK, lodging->folder));
        rmdir(lodging->folder);
    }
    if (lodging->folder) close(lodging->lock);
    arena_free(&lodging->arena);
    *lodging = (struct lodging){0};
}

/* Only a listener on every interface keeps its port from a loopback address of our own choosing. */
static bool is_open_to_other_hosts(uint16_t port) {
    struct address probe = {.port = port};
    uint32_t pid = (uint32_t)getpid();
    snprintf(probe.host, sizeof probe.host, "127.%u.%u.%u", 128 | (pid >> 16 & 63), pid >> 8 & 255,
             pid & 255);
    struct error err;
    int descriptor = tcp_listen(&probe, &err);
    if (descriptor >= 0) close(descriptor);
    return descriptor < 0;
}

/* A guest on its master's host is as open to others as the master is. */
struct address lodging_listener(const struct address *master, const struct address *own_end,
                                bool is_advertised) {
    struct address listener = *master;
    listener.port = 0;
    bool is_wide =
        address_is_loopback(own_end) ? is_open_to_other_hosts(master->port) : is_advertised;
    snprintf(listener.host, sizeof listener.host, "%s", is_wide ? "" : own_end->host);
    return listener;
}
