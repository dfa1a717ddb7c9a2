#include "lua/halts/show.h"

#include "core/base/text.h"
#include "lua/halts/ordered_keys.h"
#include "lua/host/state.h"

#include <ctype.h>

enum { DEPTH_LIMIT = 30, PAGE_WIDTH = 78, INDENT = 2 };

static const struct limits {
    int depth;
    size_t keys;    /* A table with more is not sorted. */
    size_t entries; /* Shown of one table. */
    size_t string_bytes;
    size_t total_bytes; /* No entry starts beyond it. */
} LIMITS[] = {
    [SHOW_LINE] = {DEPTH_LIMIT, 100000, 10000, 1 << 20, 1 << 20},
    [SHOW_PAGE] = {8, 100000, 200, 10000, 20000},
    [SHOW_GLIMPSE] = {3, 1000, 20, 200, 300},
};

struct showing {
    lua_State *L;
    enum show_style style;
    const struct limits *limits;
    const struct secret_list *secrets;
    struct buffer *out;
    size_t start;
    const void *open_tables[DEPTH_LIMIT];
    int depth;
};

static bool show_any(struct showing *showing, int index);

static void show_string(const struct showing *showing, struct slice text) {
    struct buffer *out = showing->out;
    struct arena arena = {0};
    text = secrets_mask(showing->secrets, text, &arena);
    struct slice rest = text;
    buffer_append_byte(out, '"');
    while (rest.size > 0 && text.size - rest.size < showing->limits->string_bytes) {
        size_t bytes = text_character_bytes(rest);
        if (bytes == 0) bytes = 1;
        if (*rest.data == '"' || *rest.data == '\\') buffer_append_byte(out, '\\');
        text_append_printable(out, slice_at_most(rest, bytes), false);
        rest = slice_after(rest, bytes);
    }
    buffer_append_byte(out, '"');
    if (rest.size > 0) buffer_format(out, "... (%s)", text_counted(text.size, "byte").text);
    arena_free(&arena);
}

/* For text that is not quoted, and was appended from `start` on. */
static void mask_from(const struct showing *showing, size_t start) {
    struct arena arena = {0};
    struct slice text = slice_after(buffer_slice(showing->out), start);
    struct slice masked = secrets_mask(showing->secrets, text, &arena);
    if (masked.data != text.data) {
        showing->out->size = start;
        buffer_append_slice(showing->out, masked);
    }
    arena_free(&arena);
}

static void show_number(const struct showing *showing, int index) {
    size_t start = showing->out->size;
    if (lua_isinteger(showing->L, index)) {
        text_append_integer(showing->out, lua_tointeger(showing->L, index));
    } else {
        text_append_float(showing->out, lua_tonumber(showing->L, index));
    }
    mask_from(showing, start);
}

static void show_function(const struct showing *showing, int index) {
    lua_Debug info;
    lua_pushvalue(showing->L, index);
    lua_getinfo(showing->L, ">S", &info);
    if (*info.source == '@') {
        buffer_format(showing->out, "<function %s:%d>", info.source + 1, info.linedefined);
    } else {
        buffer_append_text(showing->out, "<function>");
    }
}

static int call_tostring(lua_State *L) {
    luaL_tolstring(L, 1, NULL);
    return 1;
}

static bool has_own_text(const struct showing *showing, int index) {
    int type = lua_type(showing->L, index);
    if (showing->style == SHOW_GLIMPSE || (type != LUA_TTABLE && type != LUA_TUSERDATA)) {
        return false;
    }
    if (luaL_getmetafield(showing->L, index, "__tostring") == LUA_TNIL) return false;
    lua_pop(showing->L, 1);
    return true;
}

static bool show_own_text(const struct showing *showing, int index) {
    lua_pushcfunction(showing->L, call_tostring);
    lua_pushvalue(showing->L, index);
    if (lua_pcall(showing->L, 1, 1, 0) != LUA_OK) return false;
    size_t start = showing->out->size;
    buffer_append_slice(showing->out, stack_slice(showing->L, -1));
    mask_from(showing, start);
    lua_pop(showing->L, 1);
    return true;
}

/* The name of the table if it is a module that does not belong to the job, or NULL. */
static const char *find_library_name(lua_State *L, int table) {
    const char *name = NULL;
    int top = lua_gettop(L);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    for (lua_pushnil(L); !name && lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_rawequal(L, -1, table) && lua_type(L, -2) == LUA_TSTRING) {
            name = lua_tostring(L, -2);
        }
    }
    lua_settop(L, top);
    return name && !version_module(host_of(L)->version, name) ? name : NULL;
}

static bool is_name(struct slice text, size_t limit_bytes) {
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (!isascii(byte) || !(isalnum(byte) || byte == '_')) return false;
    }
    return text.size > 0 && text.size <= limit_bytes && !isdigit((unsigned char)*text.data);
}

static bool show_label(struct showing *showing, const struct ordered_key *key) {
    if (is_name(key->string, showing->limits->string_bytes)) {
        buffer_append_slice(showing->out, key->string);
    } else {
        buffer_append_byte(showing->out, '[');
        if (!show_any(showing, key->index)) return false;
        buffer_append_byte(showing->out, ']');
    }
    buffer_append_text(showing->out, " = ");
    return true;
}

/* How wide the line is that ends at `end`. */
static size_t column_at(const struct showing *showing, size_t end) {
    size_t start = end;
    while (start > showing->start && showing->out->data[start - 1] != '\n') start--;
    return end - start;
}

static void break_line(const struct showing *showing, int depth) {
    buffer_format(showing->out, "\n%*s", depth * INDENT, "");
}

/* On a page each entry has a line, except that a list's simple values fill theirs. */
static void start_entry(const struct showing *showing, size_t position, bool may_share_line) {
    if (position > 0) buffer_append_byte(showing->out, ',');
    if (showing->style == SHOW_PAGE &&
        (position == 0 || !may_share_line ||
         column_at(showing, showing->out->size) > PAGE_WIDTH * 3 / 4)) {
        break_line(showing, showing->depth);
    } else if (position > 0) {
        buffer_append_byte(showing->out, ' ');
    }
}

/* Puts the table that was appended from `start` on back on one line, if it fits there. */
static void join_lines(const struct showing *showing, size_t start) {
    struct buffer *out = showing->out;
    struct buffer joined = {0};
    for (size_t at = start; at < out->size; at++) {
        if (out->data[at] != '\n') {
            buffer_append_byte(&joined, out->data[at]);
            continue;
        }
        if (out->data[at - 1] == ',') buffer_append_byte(&joined, ' ');
        while (out->data[at + 1] == ' ') at++;
    }
    if (column_at(showing, start) + joined.size <= PAGE_WIDTH) {
        out->size = start;
        buffer_append_slice(out, buffer_slice(&joined));
    }
    buffer_free(&joined);
}

static bool show_entry(struct showing *showing, int table, const struct ordered_keys *keys,
                       size_t position) {
    lua_State *L = showing->L;
    if (position < keys->length) {
        bool is_simple = lua_rawgeti(L, table, (lua_Integer)position + 1) != LUA_TTABLE;
        start_entry(showing, position, is_simple);
    } else {
        const struct ordered_key *key = &keys->others.items[position - keys->length];
        start_entry(showing, position, false);
        if (!show_label(showing, key)) return false;
        lua_pushvalue(L, key->index);
        lua_rawget(L, table);
    }
    if (!show_any(showing, lua_gettop(L))) return false;
    lua_pop(L, 1);
    return true;
}

static bool show_entries(struct showing *showing, int table, const struct ordered_keys *keys) {
    const struct limits *limits = showing->limits;
    size_t total = keys->length + keys->others.count;
    size_t end = showing->style == SHOW_GLIMPSE ? total - keys->orderless_count : total;
    size_t shown = 0;
    while (shown < end && shown < limits->entries &&
           showing->out->size - showing->start < limits->total_bytes) {
        if (!show_entry(showing, table, keys, shown++)) return false;
    }
    if (shown < total || keys->is_over_limit) start_entry(showing, shown, false);
    if (keys->is_over_limit) {
        buffer_format(showing->out, "... over %s in all", text_count(limits->keys).text);
    } else if (shown < total) {
        buffer_format(showing->out, "... %s more", text_count(total - shown).text);
    }
    return true;
}

static bool spell_out_table(struct showing *showing, int table) {
    int top = lua_gettop(showing->L);
    size_t start = showing->out->size;
    struct ordered_keys keys;
    ordered_keys_push(showing->L, table, showing->limits->keys, showing->secrets, &keys);
    buffer_append_byte(showing->out, '{');
    showing->open_tables[showing->depth++] = lua_topointer(showing->L, table);
    bool is_shown = show_entries(showing, table, &keys);
    showing->depth--;
    ordered_keys_free(&keys);
    if (!is_shown) return false;
    lua_settop(showing->L, top);
    bool has_lines = showing->style == SHOW_PAGE && showing->out->size > start + 1;
    if (has_lines) break_line(showing, showing->depth);
    buffer_append_byte(showing->out, '}');
    if (has_lines) join_lines(showing, start);
    return true;
}

static bool is_open(const struct showing *showing, int table) {
    for (int i = 0; i < showing->depth; i++) {
        if (showing->open_tables[i] == lua_topointer(showing->L, table)) return true;
    }
    return false;
}

static bool show_table(struct showing *showing, int table) {
    bool is_wanted_whole = showing->style != SHOW_GLIMPSE && showing->depth == 0;
    const char *library = is_wanted_whole ? NULL : find_library_name(showing->L, table);
    if (library) {
        buffer_format(showing->out, "<module %s>", library);
    } else if (is_open(showing, table)) {
        buffer_append_text(showing->out, "<cycle>");
    } else if (showing->depth == showing->limits->depth) {
        buffer_append_text(showing->out, "{...}");
    } else {
        return spell_out_table(showing, table);
    }
    return true;
}

static const char *word_for(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNIL: return "nil";
    case LUA_TBOOLEAN: return lua_toboolean(L, index) ? "true" : "false";
    case LUA_TTHREAD: return "<coroutine>";
    default: return stack_is_null(L, index) ? "darn.null" : "<userdata>";
    }
}

static bool show_any(struct showing *showing, int index) {
    lua_State *L = showing->L;
    if (!lua_checkstack(L, LUA_MINSTACK)) {
        buffer_append_text(showing->out, "...");
        return true;
    }
    if (has_own_text(showing, index)) return show_own_text(showing, index);
    switch (lua_type(L, index)) {
    case LUA_TTABLE: return show_table(showing, index);
    case LUA_TSTRING: show_string(showing, stack_slice(L, index)); break;
    case LUA_TNUMBER: show_number(showing, index); break;
    case LUA_TFUNCTION: show_function(showing, index); break;
    default: buffer_append_text(showing->out, word_for(L, index));
    }
    return true;
}

bool show_append(lua_State *L, int index, enum show_style style, struct buffer *out) {
    struct showing showing = {
        .L = L,
        .style = style,
        .limits = &LIMITS[style],
        .secrets = &host_of(L)->settings->secrets,
        .out = out,
        .start = out->size,
    };
    int top = lua_gettop(L);
    if (show_any(&showing, lua_absindex(L, index))) return true;
    lua_insert(L, top + 1);
    lua_settop(L, top + 1);
    return false;
}

void show_key(lua_State *L, int index, struct buffer *out) {
    size_t start = out->size;
    buffer_append_byte(out, '[');
    show_append(L, index, SHOW_GLIMPSE, out);
    if (lua_type(L, index) == LUA_TSTRING) {
        struct slice inner = {out->data + start + 2, out->size - start - 3};
        if (is_name(inner, inner.size)) {
            memmove(out->data + start, inner.data, inner.size);
            out->size = start + inner.size;
            return;
        }
    }
    buffer_append_byte(out, ']');
}

void show_push_all(lua_State *L, int first, enum show_style style) {
    /* A __tostring may come here again, and then works beyond what is there. */
    struct buffer *text = &host_of(L)->shown;
    size_t start = text->size;
    bool is_shown = true;
    luaL_checkstack(L, 1, "too many values to show");
    buffer_text(text);
    for (int index = first, last = lua_gettop(L); index <= last && is_shown; index++) {
        if (index > first) buffer_append_byte(text, '\t');
        is_shown = show_append(L, index, style, text);
    }
    struct slice shown = slice_after(buffer_slice(text), start);
    text->size = start;
    if (!is_shown) lua_error(L);
    stack_push_slice(L, shown);
}

int show_value(lua_State *L) {
    if (!lua_istable(L, 1) && !stack_is_null(L, 1)) return call_tostring(L);
    lua_settop(L, 1);
    show_push_all(L, 1, SHOW_LINE);
    return 1;
}
