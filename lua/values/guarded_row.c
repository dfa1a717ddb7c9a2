#include "lua/values/guarded_row.h"

#include "lua/values/values.h"

#include <endian.h>

bool guarded_row_is_at(lua_State *L, int index) {
    if (!lua_getmetatable(L, index)) return false;
    bool may_hold_mark = lua_rawlen(L, -1) > 0;
    lua_pop(L, 1);
    return may_hold_mark && value_is_object(L, index);
}

void guarded_row_pack_start(struct buffer *out, uint32_t count) {
    uint32_t digits = htobe32(count);
    buffer_append_byte(out, '\xdf');
    buffer_append(out, &digits, sizeof digits);
}

/* A map of 65,536 entries or more has that form anyway. */
bool guarded_row_is_packed_in(struct slice packed) {
    return slice_starts_with(packed, (struct slice){"\xdf\0\0", 3});
}
