#include "core/client/start/partitions_in.h"

#include "core/base/memory.h"
#include "storage/fs/access.h"
#include "storage/fs/filesystem.h"
#include "storage/fs/location.h"
#include "storage/parcel/shared_folder.h"

static const char *const NAMES[] = {
    [PLACE_WORKER] = "worker", [PLACE_MEMORY] = "memory", [PLACE_MASTER] = "master"};

bool partitions_in_read(const char *text, struct arena *arena, struct settings *settings,
                        struct error *err) {
    if (!text) return true;
    for (size_t place = 0; place < COUNT_OF(NAMES); place++) {
        settings->partitions_in = (enum partition_place)place;
        if (strcmp(text, NAMES[place]) == 0) return true;
    }
    if (!strchr(text, '/')) {
        return error_set(err,
                         "--partitions-in must be worker, memory, master, a URL, or a folder "
                         "written with a slash, such as ./scratch; not '%s'",
                         text);
    }
    settings->partitions_in = PLACE_URL;
    settings->partition_url = *text == '/' || filesystem_is_remote(text)
                                  ? text
                                  : location_join(settings->directory, text, arena);
    return true;
}

bool partitions_in_settle(struct settings *settings, struct arena *arena, struct error *err) {
    return settings->partitions_in != PLACE_URL ||
           access_settle(settings->partition_url, &settings->storage, arena, err) ||
           error_prefix(err, "--partitions-in");
}

/* A folder that a gateway's hosts share need not be on this one. */
bool partitions_in_check(const struct run *run, struct error *err) {
    const char *url = run->settings.partition_url;
    if (run->settings.partitions_in != PLACE_URL || run->crew == CREW_POOL) return true;
    return shared_folder_probe(url, err) || error_prefix(err, "--partitions-in %s", url);
}
