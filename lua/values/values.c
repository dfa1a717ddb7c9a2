#include "lua/values/values.h"

#include "core/base/text.h"
#include "lua/values/guarded_row.h"
#include "lua/values/stack.h"

#include <limits.h>
#include <sys/param.h>

enum { PATH_KEY_LIMIT_BYTES = 40, INSERTION_LIMIT = 12 };

/* One key and value of a map that is being packed, and where their bytes lie in the output. */
struct map_entry {
    int type;
    long double number; /* Holds any integer or float exactly. A boolean is 0 or 1. */
    struct slice string;
    size_t offset;
    size_t size;
};

enum flaw { FLAW_NONE, FLAW_NIL, FLAW_TYPE, FLAW_KEY_TYPE, FLAW_CYCLE, FLAW_DEPTH, FLAW_SIZE };

struct packing {
    struct value_codec *codec;
    lua_State *L;
    struct buffer *out;
    size_t limit_bytes, end_limit;
    /* The tables that are open, and for each the key whose value is being packed. */
    const void *tables[PACK_DEPTH_LIMIT];
    struct map_entry path[PACK_DEPTH_LIMIT];
    int depth;
    const char *culprit;
};

void value_codec_free(struct value_codec *codec) {
    pack_reader_free(&codec->reader);
    buffer_free(&codec->scratch);
    LIST_FREE(&codec->entries);
}

/* Its address is the mark's key in the registry. */
static const char OBJECT_MARK = 0;

void value_push_object_mark(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &OBJECT_MARK) != LUA_TNIL) return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &OBJECT_MARK);
}

void value_push_object_metatable(lua_State *L) {
    lua_createtable(L, 1, 1);
    value_push_object_mark(L);
    lua_rawseti(L, -2, 1);
}

bool value_is_object(lua_State *L, int index) {
    if (!lua_getmetatable(L, index)) return false;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &OBJECT_MARK);
    bool is_marked = lua_rawequal(L, -1, -2);
    if (!is_marked) {
        lua_rawgeti(L, -2, 1);
        is_marked = lua_istable(L, -1) && lua_rawequal(L, -1, -2);
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
    return is_marked;
}

static enum flaw pack_any(struct packing *packing, int index);

static inline enum flaw pack_text(struct buffer *out, struct slice text) {
    if (text.size > UINT32_MAX) return FLAW_SIZE;
    msgpack_packer packer = pack_into(out);
    pack_string(&packer, text);
    return FLAW_NONE;
}

static enum flaw pack_array(struct packing *packing, int index) {
    lua_Integer length = (lua_Integer)lua_rawlen(packing->L, index);
    struct map_entry *step = &packing->path[packing->depth - 1];
    msgpack_packer packer = pack_into(packing->out);
    if (length == 0 && value_is_object(packing->L, index)) {
        msgpack_pack_map(&packer, 0);
        return FLAW_NONE;
    }
    step->type = LUA_TNUMBER;
    msgpack_pack_array(&packer, (size_t)length);
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(packing->L, index, i);
        enum flaw flaw = pack_any(packing, -1);
        if (flaw) {
            step->number = i;
            return flaw;
        }
        lua_pop(packing->L, 1);
    }
    return FLAW_NONE;
}

static bool read_key(lua_State *L, int index, struct map_entry *entry) {
    *entry = (struct map_entry){.type = lua_type(L, index)};
    switch (entry->type) {
    case LUA_TSTRING: entry->string = stack_slice(L, index); return true;
    case LUA_TBOOLEAN: entry->number = lua_toboolean(L, index); return true;
    case LUA_TNUMBER:
        entry->number =
            lua_isinteger(L, index) ? (long double)lua_tointeger(L, index) : lua_tonumber(L, index);
        return true;
    default: return false;
    }
}

static int compare_entries(const void *left, const void *right) {
    const struct map_entry *a = left;
    const struct map_entry *b = right;
    if (a->type != b->type) return a->type - b->type;
    if (a->type == LUA_TSTRING) {
        /* Lua ends every string with a NUL, so even an empty one has a first byte. */
        int order = (uint8_t)a->string.data[0] - (uint8_t)b->string.data[0];
        return order ? order : slice_compare(a->string, b->string);
    }
    return (a->number > b->number) - (a->number < b->number);
}

/* Most maps are rows of a few fields, for which setting up qsort() costs more than the sort. */
static void sort_entries(struct map_entry *entries, size_t count) {
    if (count > INSERTION_LIMIT) {
        qsort(entries, count, sizeof *entries, compare_entries);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct map_entry moving = entries[i];
        size_t place = i;
        for (; place > 0 && compare_entries(&moving, &entries[place - 1]) < 0; place--) {
            entries[place] = entries[place - 1];
        }
        entries[place] = moving;
    }
}

/* Rewrites the entries from `first` on, which end the output, as a map in key order. */
static void close_map(struct packing *packing, size_t first, bool is_row) {
    struct value_codec *codec = packing->codec;
    struct map_entry *entries = codec->entries.items + first;
    size_t count = codec->entries.count - first;
    size_t start = entries[0].offset;
    codec->scratch.size = 0;
    buffer_append_slice(&codec->scratch, slice_after(buffer_slice(packing->out), start));
    packing->out->size = start;
    sort_entries(entries, count);
    msgpack_packer packer = pack_into(packing->out);
    if (is_row) {
        guarded_row_pack_start(packing->out, (uint32_t)count);
    } else {
        msgpack_pack_map(&packer, count);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_append(packing->out, codec->scratch.data + (entries[i].offset - start),
                      entries[i].size);
    }
    codec->entries.count = first;
}

static enum flaw pack_map(struct packing *packing, int index) {
    lua_State *L = packing->L;
    struct map_entry *entry = &packing->path[packing->depth - 1];
    size_t first = packing->codec->entries.count;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (!read_key(L, -2, entry)) {
            packing->culprit = stack_kind(L, -2);
            packing->depth--;
            return FLAW_KEY_TYPE;
        }
        entry->offset = packing->out->size;
        enum flaw flaw = entry->type == LUA_TSTRING ? pack_text(packing->out, entry->string)
                                                    : pack_any(packing, -2);
        if (!flaw) flaw = pack_any(packing, -1);
        if (flaw) return flaw;
        entry->size = packing->out->size - entry->offset;
        LIST_PUSH(&packing->codec->entries, *entry);
    }
    close_map(packing, first, packing->depth == 1 && guarded_row_is_at(L, index));
    return FLAW_NONE;
}

static enum flaw pack_table(struct packing *packing, int index) {
    const void *table = lua_topointer(packing->L, index);
    for (int i = 0; i < packing->depth; i++) {
        if (packing->tables[i] == table) return FLAW_CYCLE;
    }
    if (packing->depth == PACK_DEPTH_LIMIT || !lua_checkstack(packing->L, 3)) return FLAW_DEPTH;
    packing->tables[packing->depth++] = table;
    enum flaw flaw =
        stack_is_list(packing->L, index) ? pack_array(packing, index) : pack_map(packing, index);
    if (!flaw) packing->depth--;
    return flaw;
}

static enum flaw pack_any(struct packing *packing, int index) {
    lua_State *L = packing->L;
    msgpack_packer packer = pack_into(packing->out); /* Local, so that its writes are inlined. */
    if (packing->out->size > packing->end_limit) return FLAW_SIZE;
    switch (lua_type(L, index)) {
    case LUA_TSTRING: return pack_text(packing->out, stack_slice(L, index));
    case LUA_TNUMBER:
        if (lua_isinteger(L, index)) {
            msgpack_pack_int64(&packer, lua_tointeger(L, index));
        } else {
            msgpack_pack_double(&packer, lua_tonumber(L, index));
        }
        return FLAW_NONE;
    case LUA_TBOOLEAN:
        (lua_toboolean(L, index) ? msgpack_pack_true : msgpack_pack_false)(&packer);
        return FLAW_NONE;
    case LUA_TTABLE: return pack_table(packing, lua_absindex(L, index));
    case LUA_TNONE:
    case LUA_TNIL: return FLAW_NIL;
    default:
        packing->culprit = stack_kind(L, index);
        if (!stack_is_null(L, index)) return FLAW_TYPE;
        msgpack_pack_nil(&packer);
        return FLAW_NONE;
    }
}

/* As in " at .rows[2].name", or "" at the top. */
static const char *describe_path(const struct packing *packing) {
    struct buffer *text = &packing->codec->scratch;
    text->size = 0;
    if (packing->depth > 0) buffer_append_text(text, " at ");
    for (int i = 0; i < packing->depth; i++) {
        const struct map_entry *step = &packing->path[i];
        if (step->type == LUA_TSTRING) {
            buffer_append_byte(text, '.');
            text_append_excerpt(text, step->string, PATH_KEY_LIMIT_BYTES);
        } else if (step->type == LUA_TBOOLEAN) {
            buffer_append_text(text, step->number != 0 ? "[true]" : "[false]");
        } else {
            buffer_format(text, "[%.19Lg]", step->number);
        }
    }
    return buffer_text(text);
}

static bool explain(const struct packing *packing, enum flaw flaw, const char *subject,
                    struct error *err) {
    const char *path = describe_path(packing);
    switch (flaw) {
    case FLAW_NIL: return error_set(err, "%s is nil; use darn.null for a missing value", subject);
    case FLAW_TYPE:
        return error_set(err,
                         "%s %s %s%s; only booleans, numbers, strings, darn.null and tables of "
                         "these can be stored",
                         subject, *path ? "has" : "is", packing->culprit, path);
    case FLAW_KEY_TYPE:
        return error_set(err, "%s has %s as a table key%s; use a string, number or boolean",
                         subject, packing->culprit, path);
    case FLAW_CYCLE:
        return error_set(err, "%s has a cycle%s; leave out the table's reference to itself",
                         subject, path);
    case FLAW_DEPTH:
        return error_set(err, "%s nests tables more than %d deep; flatten it", subject,
                         PACK_DEPTH_LIMIT);
    default:
        if (packing->limit_bytes != packing->codec->limit_bytes) {
            return error_set(err, "%s takes more than %s; divide it", subject,
                             text_bytes(packing->limit_bytes).text);
        }
        return error_set(err, "%s is too large to store; divide it, or raise --memory", subject);
    }
}

bool value_pack_within(struct value_codec *codec, lua_State *L, int index, const char *subject,
                       size_t limit_bytes, struct buffer *out, struct error *err) {
    size_t start = out->size;
    struct packing packing; /* Not zeroed: the path is 2 KB, and most values are flat. */
    packing.codec = codec;
    packing.L = L;
    packing.out = out;
    packing.limit_bytes = MIN(limit_bytes, codec->limit_bytes ?: SIZE_MAX);
    packing.end_limit = start + packing.limit_bytes;
    packing.depth = 0;
    packing.culprit = "";
    codec->entries.count = 0;
    int top = lua_gettop(L);
    enum flaw flaw = pack_any(&packing, index);
    if (!flaw) return true;
    lua_settop(L, top);
    out->size = start;
    return explain(&packing, flaw, subject, err);
}

bool value_pack(struct value_codec *codec, lua_State *L, int index, const char *subject,
                struct buffer *out, struct error *err) {
    return value_pack_within(codec, L, index, subject, SSIZE_MAX, out, err);
}
