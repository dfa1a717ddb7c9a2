/* string.match and string.gmatch, which compile the patterns that a job uses often and leave the
 * rest to the stock functions. The results are the same either way. */
#pragma once

#include <lua.h>
#include <stddef.h>

enum { PATTERN_SLOTS = 128 };

/* A hash table by the address of the pattern's text, which the registry keeps alive. A zeroed cache
 * is empty and ready. */
struct pattern_cache {
    struct pattern_slot {
        const char *text;
        const struct program *program; /* NULL if only the stock matcher can run it. */
    } slots[PATTERN_SLOTS];
    size_t compiled_count;
    size_t miss_count;
};

int patterns_match(lua_State *L);
int patterns_gmatch(lua_State *L);

/* For a change of locale, which changes what classes such as %a hold. */
void patterns_forget(struct pattern_cache *cache);
