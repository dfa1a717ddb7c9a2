#include "lua/regex/replace.h"

#include "lua/regex/matcher.h"

enum { REGEX = 1, TEXT, REPLACEMENT, MOST };

static void add_slice(luaL_Buffer *out, struct slice text) {
    luaL_addlstring(out, text.data, text.size);
}

/* Of the groups with that name, the one that took part, if any did. Or -1. */
static int find_group(const struct regex *regex, const struct match *match, struct slice wanted) {
    int found = -1;
    int group;
    const char *name;
    for (size_t i = 0; (name = regex_group_name(regex, i, &group)); i++) {
        if (slice_equal(slice_of_text(name), wanted) && (found < 0 || match->groups[group].data))
            found = group;
    }
    return found;
}

/* Takes what follows a percent sign off `rest`, and returns what it stands for. [-0, +0, v] */
static struct slice take_reference(lua_State *L, const struct match *match, struct slice *rest) {
    char first = rest->data[0]; /* Lua ends a string with a NUL. */
    const char *brace = first == '{' ? memchr(rest->data, '}', rest->size) : NULL;
    size_t size = brace ? (size_t)(brace - rest->data) + 1 : 1;
    int group = first >= '0' && first <= '9' ? first - '0' : -1;
    if (brace)
        group =
            find_group(lua_touserdata(L, REGEX), match, (struct slice){rest->data + 1, size - 2});
    if (group == 1 && match->group_count == 0) group = 0;
    if (first != '%' && (group < 0 || group > match->group_count)) {
        luaL_error(L,
                   "darn.regex: '%%%s' in the replacement is no group of the pattern; write %%1, "
                   "%%{name}, or %%%% for the sign",
                   lua_pushlstring(L, rest->data, size));
    }
    *rest = slice_after(*rest, size);
    return group < 0 ? slice_of_text("%") : match->groups[group];
}

/* [-0, +0, v] */
static void add_template(lua_State *L, luaL_Buffer *out, const struct match *match) {
    struct slice rest = stack_slice(L, REPLACEMENT);
    for (const char *sign; (sign = memchr(rest.data, '%', rest.size));) {
        size_t plain = (size_t)(sign - rest.data);
        luaL_addlstring(out, rest.data, plain);
        rest = slice_after(rest, plain + 1);
        add_slice(out, take_reference(L, match, &rest));
    }
    add_slice(out, rest);
}

/* [-0, +0, v] */
static void add_computed(lua_State *L, luaL_Buffer *out, const struct match *match) {
    if (lua_istable(L, REPLACEMENT)) {
        match_push_group(L, match, match->group_count > 0);
        lua_gettable(L, REPLACEMENT);
    } else {
        lua_pushvalue(L, REPLACEMENT);
        lua_call(L, match_push_captures(L, match), 1);
    }
    if (lua_isstring(L, -1)) {
        luaL_addvalue(out);
    } else if (lua_toboolean(L, -1)) {
        luaL_error(L, "darn.regex: the replacement is %s; give a string, or nil to keep the match",
                   stack_kind(L, -1));
    } else {
        lua_pop(L, 1);
        add_slice(out, match->groups[0]);
    }
}

int regex_replace(lua_State *L) {
    struct search search = {.text = stack_check_slice(L, TEXT)};
    bool is_template = lua_isstring(L, REPLACEMENT);
    luaL_argexpected(L,
                     is_template || lua_istable(L, REPLACEMENT) || lua_isfunction(L, REPLACEMENT),
                     REPLACEMENT, "string, table or function");
    lua_Integer most = luaL_optinteger(L, MOST, LUA_MAXINTEGER);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    struct match match;
    lua_Integer count = 0;
    const char *copied = search.text.data;
    for (; count < most && regex_next(L, REGEX, &search, &match); count++) {
        luaL_addlstring(&out, copied, (size_t)(match.groups[0].data - copied));
        is_template ? add_template(L, &out, &match) : add_computed(L, &out, &match);
        copied = search.text.data + search.position;
    }
    add_slice(&out, slice_after(search.text, search.position));
    luaL_pushresult(&out);
    lua_pushinteger(L, count);
    return 2;
}
