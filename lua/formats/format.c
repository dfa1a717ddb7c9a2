#include "lua/formats/format.h"

#include "lua/halts/capture.h"

#include <xxhash.h>

int format_raise(lua_State *L, const char *column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    uint64_t seed = XXH3_64bits(column, strlen(column));
    return capture_raise(L, XXH3_64bits_withSeed(format, strlen(format), seed));
}
