/* darn's explainer finds a flaw exactly where simdjson does, and values survive being written. */
#include "core/base/encoding/json.h"

#include "core/base/encoding/json/flaw.h"
#include "core/base/encoding/json/tape.h"
#include "lua/json/decode.h"
#include "tests/unit/fuzz/fuzz.h"
#include "tests/unit/fuzz/lua_state.h"

static void check_round_trip(lua_State *L) {
    static struct pack_reader reader;
    struct slice packed = fuzz_pop_packed(L);
    if (packed.size == 0) return;
    msgpack_object object;
    struct buffer text = {0};
    REQUIRE(pack_read(&reader, packed, &object));
    json_append(&text, &object, JSON_REPLACE_INVALID, true);
    REQUIRE(json_push(L, fuzz_keep(&text), NULL, &fuzz_error));
    REQUIRE_SAME(packed, fuzz_pop_packed(L));
}

static void check_picking(lua_State *L, struct slice text, struct slice expected) {
    static const struct slice NAME = {"a", 1};
    REQUIRE(json_push(L, text, &(struct json_options){&NAME, 1, true}, &fuzz_error));
    if (lua_getfield(L, -1, NAME.data) == LUA_TNIL) lua_pushliteral(L, "absent");
    REQUIRE_SAME(expected, fuzz_pop_packed(L));
}

void fuzz_json(struct slice input) {
    static struct tape tape;
    lua_State *L = fuzz_lua();
    struct buffer quoted = {0};
    bool is_sound = json_quote_big_integers(input, &quoted, &fuzz_error);
    bool has_big_integer = quoted.size != input.size;
    bool is_object = is_sound && tape_parse(&tape, quoted.data, quoted.size) &&
                     tape_kind_of(tape_root(&tape)) == TAPE_OBJECT;
    buffer_free(&quoted);

    bool is_pushed = json_push(L, input, NULL, &fuzz_error);
    REQUIRE(is_pushed == (is_sound && !has_big_integer) && lua_gettop(L) == is_pushed);
    REQUIRE(json_push(L, input, &(struct json_options){.has_big_integers_as_text = true},
                      &fuzz_error) == is_sound);
    if (is_object) {
        if (lua_getfield(L, -1, "a") == LUA_TNIL) lua_pushliteral(L, "absent");
        check_picking(L, input, fuzz_pop_packed(L));
        lua_settop(L, is_pushed + 1);
    }
    if (is_sound) check_round_trip(L);
}
