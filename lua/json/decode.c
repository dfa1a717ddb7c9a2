#include "lua/json/decode.h"

#include "core/base/encoding/json/flaw.h"
#include "core/base/encoding/json/tape.h"
#include "lua/values/stack.h"
#include "lua/values/values.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NAME_SLOTS = 256,
    NAME_LIMIT_BYTES = 64,
    MARK_SLOT = NAME_SLOTS + 1,
    KEPT_TEXT_BYTES = 1 << 20, /* A tape is several times its text. */
};

/* Records repeat their members' names, and finding one here is quicker than having Lua intern it.
 * This is a userdata whose user values are those strings, and then the mark of objects. */
struct name_cache {
    struct slice names[NAME_SLOTS];
};

struct building {
    lua_State *L;
    const struct tape *tape;
    struct name_cache *cache;
    int cache_index;
    bool met_big_integer;
};

/* Its address is the cache's key in the registry. */
static const char NAME_CACHE = 0;

/* [-0, +1, m] */
static struct name_cache *push_cache(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &NAME_CACHE) != LUA_TNIL) return lua_touserdata(L, -1);
    lua_pop(L, 1);
    struct name_cache *cache = lua_newuserdatauv(L, sizeof *cache, MARK_SLOT);
    *cache = (struct name_cache){0};
    value_push_object_mark(L);
    lua_setiuservalue(L, -2, MARK_SLOT);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &NAME_CACHE);
    return cache;
}

/* [-0, +1, m] */
static inline void push_name(const struct building *building, struct slice name) {
    lua_State *L = building->L;
    if (name.size - 1 >= NAME_LIMIT_BYTES) {
        stack_push_slice(L, name);
        return;
    }
    const uint8_t *bytes = (const uint8_t *)name.data;
    size_t hash = name.size * 61 + bytes[0] * 29 + bytes[name.size / 2] * 11 + bytes[name.size - 1];
    int slot = (int)(hash % NAME_SLOTS);
    if (slice_equal(building->cache->names[slot], name)) {
        lua_getiuservalue(L, building->cache_index, slot + 1);
        return;
    }
    name.data = lua_pushlstring(L, name.data, name.size);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, building->cache_index, slot + 1);
    building->cache->names[slot] = name;
}

/* These push the value at `word`, and return the word after it. [-0, +1, m] */
static inline const uint64_t *push_value(struct building *building, const uint64_t *word);

static bool is_wanted(const struct json_options *options, struct slice name) {
    for (size_t i = 0; i < options->member_count; i++) {
        if (slice_equal(options->members[i], name)) return true;
    }
    return false;
}

static const uint64_t *push_object(struct building *building, const uint64_t *word,
                                   const struct json_options *only) {
    lua_State *L = building->L;
    luaL_checkstack(L, 4, NULL);
    lua_createtable(L, 0, only ? (int)only->member_count : tape_count(word));
    for (word++; tape_kind_of(word) != TAPE_OBJECT_END;) {
        struct slice name = tape_string(building->tape, word++);
        if (only && !is_wanted(only, name)) {
            word = tape_skip(building->tape, word);
            continue;
        }
        push_name(building, name);
        word = push_value(building, word);
        lua_rawset(L, -3);
    }
    lua_getiuservalue(L, building->cache_index, MARK_SLOT);
    lua_setmetatable(L, -2);
    return word + 1;
}

static const uint64_t *push_array(struct building *building, const uint64_t *word) {
    luaL_checkstack(building->L, 2, NULL);
    lua_createtable(building->L, tape_count(word++), 0);
    for (lua_Integer i = 1; tape_kind_of(word) != TAPE_ARRAY_END; i++) {
        word = push_value(building, word);
        lua_rawseti(building->L, -2, i);
    }
    return word + 1;
}

static const uint64_t *push_big_integer(struct building *building, const uint64_t *word) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, tape_integer(word));
    lua_pushstring(building->L, digits);
    building->met_big_integer = true;
    return word + 2;
}

static inline const uint64_t *push_value(struct building *building, const uint64_t *word) {
    lua_State *L = building->L;
    switch (tape_kind_of(word)) {
    case TAPE_OBJECT: return push_object(building, word, NULL);
    case TAPE_ARRAY: return push_array(building, word);
    case TAPE_STRING: stack_push_slice(L, tape_string(building->tape, word)); return word + 1;
    case TAPE_INTEGER: lua_pushinteger(L, (lua_Integer)tape_integer(word)); return word + 2;
    case TAPE_UNSIGNED: return push_big_integer(building, word);
    case TAPE_FLOAT: lua_pushnumber(L, tape_float(word)); return word + 2;
    case TAPE_NULL: stack_push_null(L); return word + 1;
    default: lua_pushboolean(L, tape_kind_of(word) == TAPE_TRUE); return word + 1;
    }
}

static bool parse(struct tape *tape, struct slice text, bool quotes_big_integers,
                  struct error *err) {
    if (tape_parse(tape, text.data, text.size)) return true;
    if (!quotes_big_integers) return json_explain_flaw(text, err);
    struct buffer quoted = {0};
    bool is_parsed = json_quote_big_integers(text, &quoted, err) &&
                     (tape_parse(tape, quoted.data, quoted.size) ||
                      json_explain_flaw(buffer_slice(&quoted), err));
    buffer_free(&quoted);
    return is_parsed;
}

/* [-0, +(0|1), m] */
static bool build(lua_State *L, const struct tape *tape, struct slice text,
                  const struct json_options *options, struct error *err) {
    const uint64_t *root = tape_root(tape);
    if (options->members && tape_kind_of(root) != TAPE_OBJECT)
        return error_set(err, "the JSON is not an object, so it has no members to pick");
    luaL_checkstack(L, 3, NULL);
    struct building building = {.L = L, .tape = tape, .cache = push_cache(L)};
    building.cache_index = lua_gettop(L);
    options->members ? push_object(&building, root, options) : push_value(&building, root);
    lua_replace(L, building.cache_index);
    if (!building.met_big_integer || options->has_big_integers_as_text) return true;
    lua_pop(L, 1);
    return json_explain_flaw(text, err);
}

bool json_push(lua_State *L, struct slice text, const struct json_options *options,
               struct error *err) {
    /* They belong to the process, so a Lua error leaks nothing. Building may run a finalizer that
     * decodes too, which gets the second; lua_gc() fails only there, and finalizers do not nest. */
    static struct tape tapes[2];
    static const struct json_options DEFAULTS = {0};
    struct tape *tape = &tapes[lua_gc(L, LUA_GCISRUNNING) < 0];
    if (!options) options = &DEFAULTS;
    bool is_pushed = parse(tape, text, options->has_big_integers_as_text, err) &&
                     build(L, tape, text, options, err);
    if (text.size > KEPT_TEXT_BYTES) tape_free(tape);
    return is_pushed;
}
