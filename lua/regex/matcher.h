/* Compiled regular expressions as Lua objects, and searches with them. */
#pragma once

#include "lua/values/stack.h"

#include <stdint.h>

#define REGEX_TYPE "darn.Regex"

enum { REGEX_GROUP_LIMIT = 200 };

struct regex {
    struct pcre2_real_code_8 *code; /* NULL once it is finalized. */
    int group_count;
};

/* Pushes a regex with the metatable REGEX_TYPE, whose __gc must be regex_finalize(). Its user value
 * shows it, as in "/a+/i". [-0, +1, v] */
void regex_push(lua_State *L, struct slice pattern, const char *flags);
int regex_finalize(lua_State *L);

/* Group names are numbered from 0. Returns NULL after the last. */
const char *regex_group_name(const struct regex *regex, size_t index, int *group);

/* Successive matches in one text. As in Lua, an empty match never touches the one before. */
struct search {
    struct slice text;
    size_t position;
    bool has_matched;
};

/* A copy, since Lua code may search again while this is in use. Group 0 is the whole match, and one
 * that took no part has no data. */
struct match {
    struct slice groups[REGEX_GROUP_LIMIT + 1];
    int group_count;
};

/* Raises if the search runs away. The regex is at `index`. [-0, +0, v] */
bool regex_next(lua_State *L, int index, struct search *search, struct match *match);

/* Pushes the group's text, or false. [-0, +1, m] */
static inline void match_push_group(lua_State *L, const struct match *match, int group) {
    struct slice text = match->groups[group];
    text.data ? stack_push_slice(L, text) : lua_pushboolean(L, false);
}

/* Pushes every group, or the whole match if there are none. Returns how many. [-0, +n, m] */
int match_push_captures(lua_State *L, const struct match *match);
