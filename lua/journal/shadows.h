/* A replay writes to no file, and yet its code may read back what it wrote. A *shadow* is a file as
 * the replay has left it: writes in memory, laid over the start of an original. */
#pragma once

#include "core/base/buffer.h"
#include "lua/journal/catalog.h"

/* Past this, a shadow forgets its contents. */
enum { SHADOW_LIMIT_BYTES = 256 << 20 };

/* How far a replay has come. */
struct progress {
    uint64_t moment;
    uint64_t commands; /* How many times one has started or ended. */
};

struct shadow {
    size_t users;
    struct progress birth;
    bool is_own; /* The replay has written all of it. */
    bool is_absent;
    bool is_unknown; /* Its contents cannot be read. */
    char *original_path;
    uint64_t original_bytes;
    uint64_t size;
    DEFINE_LIST(patch_list, struct patch) patches;
    size_t held_bytes;
};

/* The shadow starts as the original's first bytes, and has one user. */
struct shadow *shadow_create(const char *original_path, uint64_t original_bytes,
                             struct progress now);
/* Both of these take NULL too. */
struct shadow *shadow_share(struct shadow *shadow);
void shadow_release(struct shadow *shadow);

/* Whether the real file is likely to have matched. A command may have changed any file, and between
 * records other workers may have added to one that is not the replay's own. */
bool shadow_is_current(const struct shadow *shadow, struct progress now);

void shadow_truncate(struct shadow *shadow, struct progress now);
void shadow_write(struct shadow *shadow, uint64_t offset, struct slice bytes);
/* Lays the writes over `bytes`, which are the original's from `offset` on. */
void shadow_overlay(const struct shadow *shadow, uint64_t offset, char *bytes, size_t size);

/* The shadows by path. Zeroed ones are empty and ready. */
struct shadows {
    struct catalog paths;
    DEFINE_LIST(shadow_list, struct shadow *) list;
};

void shadows_free(struct shadows *shadows);
/* Borrowed; NULL if the replay has not touched the path. */
struct shadow *shadows_find(const struct shadows *shadows, const char *path);
/* Takes one use of `shadow`, which may be NULL. */
void shadows_put(struct shadows *shadows, const char *path, struct shadow *shadow);
