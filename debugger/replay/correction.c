/* Putting a corrected record in the place of a parked one. */
#include "core/base/memory.h"
#include "debugger/events/portrait.h"
#include "debugger/replay/private.h"
#include "lua/values/values.h"

#include <lauxlib.h>

static bool reads_lines(const struct replay *replay) {
    return shape_reads_files(&replay->recorded.shape);
}

/* A constant takes a few instructions for each of its bytes. */
enum { CONSTANT_INSTRUCTION_LIMIT = 10000000 };

static void refuse_to_go_on(lua_State *L, lua_Debug *frame) {
    (void)frame;
    luaL_error(L, "that is not a constant");
}

/* The state has no libraries, so the text can touch nothing. */
static bool pack_constant(const char *text, struct buffer *out, struct error *err) {
    struct buffer code = {0};
    struct value_codec codec = {0};
    buffer_format(&code, "return %s", text);
    lua_State *L = luaL_newstate();
    if (!L) memory_exhausted(code.size);
    lua_sethook(L, refuse_to_go_on, LUA_MASKCOUNT, CONSTANT_INSTRUCTION_LIMIT);
    bool ok = luaL_loadbufferx(L, code.data, code.size, "=the item", "t") == LUA_OK &&
              lua_pcall(L, 0, 1, 0) == LUA_OK;
    if (!ok) {
        error_format(err, "%s", lua_tostring(L, -1));
    } else if (lua_isnil(L, -1)) {
        ok = error_set(err, "an item is a Lua constant other than nil, as in 7, \"a\" or {id = 7}");
    } else {
        ok = value_pack(&codec, L, -1, "the item", out, err);
    }
    lua_close(L);
    value_codec_free(&codec);
    buffer_free(&code);
    return ok;
}

static void adopt_correction(struct replay *replay, struct slice bytes) {
    struct mark *mark = replay->mark;
    mark->is_corrected = true;
    mark->record.is_cut_short = false;
    mark->record.bytes = mark->incident.shown.text = arena_copy(&replay->arena, bytes);
    if (reads_lines(replay)) return;
    struct easel easel = {0};
    struct event_record item = portrait_of(&easel, &replay->recorded.shape, FIRST_PHASE,
                                           mark->incident.split, &mark->record);
    mark->incident.shown.text = arena_copy(&replay->arena, item.text);
    easel_free(&easel);
}

/* A prompt takes one line, so a row that spans several is typed as reports show it. */
static void append_unescaped(struct buffer *out, const char *text) {
    for (; *text; text++) {
        bool is_escape = text[0] == '\\' && text[1] && strchr("nr\\", text[1]);
        text += is_escape;
        buffer_append_byte(out, is_escape && *text == 'n'   ? '\n'
                                : is_escape && *text == 'r' ? '\r'
                                                            : *text);
    }
}

static bool encode_record(const struct replay *replay, const char *text, struct buffer *out,
                          struct error *err) {
    if (!reads_lines(replay)) return pack_constant(text, out, err);
    struct slice old = replay->mark->record.bytes;
    if (old.size > 0 && memchr(old.data, '\n', old.size)) {
        append_unescaped(out, text);
    } else {
        buffer_append_text(out, text);
    }
    return true;
}

bool replay_correct(struct replay *replay, const char *text, struct error *err) {
    const struct mark *mark = replay->mark;
    if (!mark_check_is_input(mark, err)) return false;
    if (mark_is_hit(mark) || (replay->standpoint.has_record && replay->standpoint.number == 0)) {
        return error_set(err, "only a record that is parked at this event can be corrected");
    }
    struct buffer bytes = {0};
    struct notice notice;
    bool ok = encode_record(replay, text, &bytes, err);
    struct correction correction = {mark->incident.parked_in, mark->incident.split,
                                    mark->record.ordinal, buffer_slice(&bytes)};
    ok = ok && remote_ask(replay->remote, MESSAGE_CORRECT, &correction, MESSAGE_ACCEPTED,
                          &replay->arena, &notice, err);
    if (ok) adopt_correction(replay, buffer_slice(&bytes));
    buffer_free(&bytes);
    return ok;
}
