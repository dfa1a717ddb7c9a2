#include "lua/json/library.h"

#include "core/base/encoding/json.h"
#include "core/base/encoding/json_fit.h"
#include "lua/host/state.h"
#include "lua/json/decode.h"
#include "lua/library/options.h"

static int decode(lua_State *L) {
    static const char NAME[] = "darn.json.decode";
    struct slice text = stack_check_slice(L, 1);
    options_check(L, 2, NAME, (const char *const[]){"big_integers", NULL});
    const char *big_integers = options_text(L, 2, NAME, "big_integers");
    if (big_integers && strcmp(big_integers, "text") != 0)
        return luaL_error(L, "%s: big_integers can only be \"text\"", NAME);
    struct json_options options = {.has_big_integers_as_text = big_integers != NULL};
    struct error *err = &host_of(L)->error;
    return json_push(L, text, &options, err) ? 1 : luaL_error(L, "%s: %s", NAME, err->message);
}

static int encode(lua_State *L) {
    struct host *host = host_of(L);
    msgpack_object value;
    host->value.size = host->shown.size = 0;
    if (!value_pack(&host->codec, L, 1, "the value", &host->value, &host->error))
        return luaL_error(L, "darn.json.encode: %s", host->error.message);
    if (!pack_read(&host->codec.reader, buffer_slice(&host->value), &value))
        return luaL_error(L, "darn.json.encode: the value is too large; divide it");
    static const char *const MISFITS[] = {
        [JSON_NOT_FINITE] = "NaN or an infinity; use darn.null or a string",
        [JSON_NOT_UTF8] = "a string that is not UTF-8; convert it"};
    const char *misfit = MISFITS[json_fit_of(&value)];
    if (misfit) return luaL_error(L, "darn.json.encode: JSON cannot hold %s", misfit);
    json_append(&host->shown, &value, JSON_KEEP_INVALID, true);
    stack_push_slice(L, buffer_slice(&host->shown));
    return 1;
}

static int make_object(lua_State *L) {
    if (lua_isnoneornil(L, 1)) {
        lua_newtable(L);
    } else {
        luaL_checktype(L, 1, LUA_TTABLE);
        lua_settop(L, 1);
        luaL_argcheck(L, lua_rawlen(L, 1) == 0, 1, "it is an array; give its members names");
        luaL_argcheck(L, value_is_object(L, 1) || !lua_getmetatable(L, 1), 1,
                      "it has a metatable, which this would replace");
    }
    value_push_object_mark(L);
    lua_setmetatable(L, -2);
    return 1;
}

void json_register(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"decode", decode}, {"encode", encode}, {"object", make_object}, {NULL, NULL}};
    lua_createtable(L, 0, 3);
    luaL_setfuncs(L, FUNCTIONS, 0);
    lua_setfield(L, -2, "json");
}
