/* Every value that is shuffled passes through here, so MessagePack is read straight onto Lua's
 * stack, without the tree of objects that msgpack-c would build first. */
#include "lua/values/values.h"

#include "lua/values/stack.h"

/* First bytes. The forms after each one that ends in a number double its width. */
enum {
    FIXMAP = 0x80,
    FIXARRAY = 0x90,
    FIXSTR = 0xa0,
    NIL = 0xc0,
    FALSE = 0xc2,
    TRUE = 0xc3,
    BIN8 = 0xc4,
    FLOAT32 = 0xca,
    FLOAT64 = 0xcb,
    UINT8 = 0xcc,
    INT8 = 0xd0,
    STR8 = 0xd9,
    ARRAY16 = 0xdc,
    MAP16 = 0xde,
    NEGATIVE_FIXINT = 0xe0,
};

/* A record of a later stage holds a value one level down. */
enum { DEPTH_LIMIT = PACK_DEPTH_LIMIT + 2 };

struct unpacking {
    lua_State *L;
    struct slice unread;
    int depth;
};

static void refuse(lua_State *L) {
    luaL_error(L, "a stored value is damaged; `darn retry --from-start` computes it again");
}

static inline struct slice take(struct unpacking *unpacking, size_t size) {
    if (size > unpacking->unread.size) refuse(unpacking->L);
    struct slice taken = {unpacking->unread.data, size};
    unpacking->unread = slice_after(unpacking->unread, size);
    return taken;
}

static inline uint64_t take_number(struct unpacking *unpacking, size_t width) {
    struct slice digits = take(unpacking, width);
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++) number = number << 8 | (uint8_t)digits.data[i];
    return number;
}

static int64_t take_signed(struct unpacking *unpacking, size_t width) {
    size_t spare_bits = (64 - 8 * width) % 64;
    return (int64_t)(take_number(unpacking, width) << spare_bits) >> spare_bits;
}

static double take_float(struct unpacking *unpacking, size_t width) {
    union {
        uint64_t bits;
        double real;
    } wide = {take_number(unpacking, width)};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)wide.bits};
    return width == sizeof wide ? wide.real : narrow.real;
}

/* Of the number that follows a first byte, in a family of forms that starts with one byte. */
static size_t width_of(unsigned first, unsigned family) {
    return (size_t)1 << (first - family) % 4;
}

/* Each of these is [-0, +1, v]. */

static void push_any(struct unpacking *unpacking);

static void enter_table(struct unpacking *unpacking, uint64_t count) {
    if (count > unpacking->unread.size || ++unpacking->depth > DEPTH_LIMIT) refuse(unpacking->L);
    luaL_checkstack(unpacking->L, 3, NULL);
}

static void push_array(struct unpacking *unpacking, uint64_t count) {
    enter_table(unpacking, count);
    lua_createtable(unpacking->L, (int)count, 0);
    for (uint64_t i = 1; i <= count; i++) {
        push_any(unpacking);
        lua_rawseti(unpacking->L, -2, (lua_Integer)i);
    }
    unpacking->depth--;
}

static void push_map(struct unpacking *unpacking, uint64_t count) {
    lua_State *L = unpacking->L;
    enter_table(unpacking, count);
    lua_createtable(L, 0, (int)count);
    for (uint64_t i = 0; i < count; i++) {
        push_any(unpacking);
        push_any(unpacking);
        lua_rawset(L, -3);
    }
    value_push_object_mark(L);
    lua_setmetatable(L, -2);
    unpacking->depth--;
}

static void push_string(struct unpacking *unpacking, uint64_t size) {
    stack_push_slice(unpacking->L, take(unpacking, size));
}

static void push_any(struct unpacking *unpacking) {
    lua_State *L = unpacking->L;
    unsigned first = (unsigned)take_number(unpacking, 1);
    switch (first) {
    case 0 ... FIXMAP - 1:
    case NEGATIVE_FIXINT ... UINT8_MAX: lua_pushinteger(L, (int8_t)first); break;
    case FIXMAP ... FIXARRAY - 1: push_map(unpacking, first - FIXMAP); break;
    case FIXARRAY ... FIXSTR - 1: push_array(unpacking, first - FIXARRAY); break;
    case FIXSTR ... NIL - 1: push_string(unpacking, first - FIXSTR); break;
    case NIL: stack_push_null(L); break;
    case FALSE:
    case TRUE: lua_pushboolean(L, first == TRUE); break;
    case FLOAT32: lua_pushnumber(L, take_float(unpacking, sizeof(float))); break;
    case FLOAT64: lua_pushnumber(L, take_float(unpacking, sizeof(double))); break;
    case UINT8 ... UINT8 + 3:
        lua_pushinteger(L, (lua_Integer)take_number(unpacking, width_of(first, UINT8)));
        break;
    case INT8 ... INT8 + 3:
        lua_pushinteger(L, take_signed(unpacking, width_of(first, INT8)));
        break;
    case BIN8 ... BIN8 + 2:
        push_string(unpacking, take_number(unpacking, width_of(first, BIN8)));
        break;
    case STR8 ... STR8 + 2:
        push_string(unpacking, take_number(unpacking, width_of(first, STR8)));
        break;
    case ARRAY16 ... ARRAY16 + 1:
        push_array(unpacking, take_number(unpacking, 2 * width_of(first, ARRAY16)));
        break;
    case MAP16 ... MAP16 + 1:
        push_map(unpacking, take_number(unpacking, 2 * width_of(first, MAP16)));
        break;
    default: refuse(L);
    }
}

void value_push(lua_State *L, struct slice packed) {
    struct unpacking unpacking = {L, packed, 0};
    push_any(&unpacking);
    if (unpacking.unread.size > 0) refuse(L);
}
