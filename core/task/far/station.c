#include "core/task/far/station.h"

#include "core/net/address.h"

#include "core/task/far/outpost.h"
#include <libgen.h>
#include <unistd.h>

/* The worker gives up first, and ends this process. */
enum { MASTER_PATIENCE_MS = 3600000 };

static struct station own;

void station_set(struct station station) {
    own = station;
}

const struct station *station_get(void) {
    return &own;
}

/* An agent keeps a run's workers in one folder, named by the run's token, and removes it when the
 * run is over. They share a cache there. */
static const char *cache_folder(struct arena *arena) {
    struct address master;
    const char *parent = dirname((char *)arena_copy_text(arena, own.folder));
    bool is_shared = address_parse(own.master_address, &master, &(struct error){0}) &&
                     *master.token &&
                     strcmp(basename((char *)arena_copy_text(arena, parent)), master.token) == 0;
    return is_shared ? arena_format(arena, "%s/." STATION_CACHE, parent)
                     : arena_format(arena, "%s/" STATION_CACHE, own.folder);
}

bool station_enter(const struct version *version, struct settings *settings, const char *node,
                   struct arena *arena, struct error *err) {
    settings_apply_environment(settings, node);
    if (own.folder && !outpost_is_open())
        outpost_open(own.master_address, cache_folder(arena), MASTER_PATIENCE_MS);
    if (!outpost_supply(version, settings, err)) return false;
    if (!own.folder) settings->directory = settings_workplace(settings, arena);
    if (chdir(settings->directory) == 0) return true;
    if (!own.folder) {
        return error_set_errno(err, "cannot enter %s, where the run was started",
                               settings->directory);
    }
    settings->directory = arena_format(arena, "%s/" STATION_WORK, own.folder);
    return chdir(settings->directory) == 0 ||
           error_set_errno(err, "%s cannot enter %s", node, settings->directory);
}

/* The home worker is reached through the master. A guest that the master sees on loopback is on the
 * master's host. */
const char *station_route(uint32_t number, const char *address, struct arena *arena) {
    struct address peer, master;
    struct error err;
    if (!own.master_address) return address;
    if (number == 0) return own.master_address;
    if (!address_parse(address, &peer, &err) || !address_is_loopback(&peer) ||
        !address_parse(own.master_address, &master, &err) || address_is_loopback(&master)) {
        return address;
    }
    memcpy(peer.host, master.host, sizeof peer.host);
    return address_format(&peer, arena);
}
