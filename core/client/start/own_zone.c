#include "core/client/start/own_zone.h"

#include "core/base/calendar/zone.h"
#include "core/base/file.h"

#include <limits.h>
#include <stdlib.h>

#define ZONES "/zoneinfo/"

/* A zone's file ends with a line that gives its present rule as TZ takes it. */
static const char *rule_in(const char *path, struct arena *arena) {
    struct buffer file = {0};
    struct zone zone;
    const char *rule = "UTC0";
    if (file_read(path, &file, &(struct error){0}) && zone_read(buffer_slice(&file), &zone) &&
        zone.has_rule) {
        file.size--;
        const char *line = (const char *)memrchr(file.data, '\n', file.size) + 1;
        rule = arena_copy(arena, slice_after(buffer_slice(&file), (size_t)(line - file.data))).data;
    }
    buffer_free(&file);
    return rule;
}

/* A path would mean another file on another host. */
static const char *portable_name(struct arena *arena) {
    const char *name = getenv("TZ") ?: "/etc/localtime";
    name += *name == ':';
    if (*name != '/') return arena_copy_text(arena, name);
    char real[PATH_MAX];
    const char *zones = realpath(name, real) ? strstr(real, ZONES) : NULL;
    return zones ? arena_copy_text(arena, zones + strlen(ZONES)) : rule_in(name, arena);
}

void own_zone_pass_on(struct settings *settings, struct arena *arena) {
    LIST_EACH (entry, &settings->environment) {
        if (strcmp(entry->name, "TZ") == 0) return;
    }
    struct environment_entry zone = {.node = "", .name = "TZ", .value = portable_name(arena)};
    LIST_PUSH_IN(arena, &settings->environment, zone);
}
