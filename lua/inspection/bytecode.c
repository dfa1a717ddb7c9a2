#include "lua/inspection/bytecode.h"

_Static_assert(LUA_VERSION_NUM == 504, "the layout below is that of Lua 5.4's lua_dump");

enum {
    HEADER_BYTES = 16 + sizeof(lua_Integer) + sizeof(lua_Number),
    VARIANT_MASK = 0x0f,
    FLOAT_TAG = LUA_TNUMBER | 1 << 4,
};

static int keep_bytes(lua_State *L, const void *bytes, size_t size, void *buffer) {
    (void)L;
    buffer_append(buffer, bytes, size);
    return 0;
}

const uint8_t *bytecode_dump(lua_State *L, bool strip, struct buffer *out) {
    out->size = 0;
    lua_dump(L, keep_bytes, out, strip);
    return (const uint8_t *)out->data + HEADER_BYTES;
}

size_t bytecode_take_size(const uint8_t **next) {
    size_t size = 0;
    uint8_t byte;
    do {
        byte = *(*next)++;
        size = size << 7 | (byte & 0x7f);
    } while (!(byte & 0x80));
    return size;
}

struct slice bytecode_take_string(const uint8_t **next) {
    size_t size = bytecode_take_size(next);
    struct slice text = {(const char *)*next, size > 0 ? size - 1 : 0};
    *next += text.size;
    return text;
}

void bytecode_skip_list(const uint8_t **next, size_t item_bytes) {
    size_t count = bytecode_take_size(next);
    *next += count * item_bytes;
}

struct slice bytecode_take_constant(const uint8_t **next) {
    int tag = *(*next)++;
    if (tag == LUA_TNUMBER) *next += sizeof(lua_Integer);
    if (tag == FLOAT_TAG) *next += sizeof(lua_Number);
    return (tag & VARIANT_MASK) == LUA_TSTRING ? bytecode_take_string(next) : (struct slice){0};
}
