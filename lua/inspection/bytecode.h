/* Reads what lua_dump() has just written, and so checks nothing. Each function takes its part off
 * the front of `*next`. */
#pragma once

#include "core/base/buffer.h"

#include <lua.h>
#include <stdint.h>

enum { BYTECODE_INSTRUCTION_BYTES = 4, BYTECODE_UPVALUE_BYTES = 3 };

/* Dumps the Lua function on top into `out`, and returns where the function itself begins. */
const uint8_t *bytecode_dump(lua_State *L, bool strip, struct buffer *out);

size_t bytecode_take_size(const uint8_t **next);
struct slice bytecode_take_string(const uint8_t **next);
void bytecode_skip_list(const uint8_t **next, size_t item_bytes);
/* Its text if it is a string; otherwise `data` is NULL. */
struct slice bytecode_take_constant(const uint8_t **next);
