/* Compiles the Lua that users type. Errors start with the `label`, as in "--if:1: ". */
#pragma once

#include <lua.h>
#include <stdbool.h>

#define EXPRESSION_CONDITION "--if"
#define EXPRESSION_RECORD_CONDITION "--record-if"
#define EXPRESSION_LOG "--log"

/* Pushes a chunk that returns the values of `text`. [-0, +1, v] */
void expression_push(lua_State *L, const char *text, const char *label);
/* The same for text that may be statements instead. [-0, +1, v] */
void expression_push_or_statements(lua_State *L, const char *text, const char *label);
/* Pushes a function of `record`, which also sees `darn`. [-0, +1, v] */
void expression_push_record_test(lua_State *L, const char *text);
