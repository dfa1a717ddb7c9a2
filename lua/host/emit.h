/* Checks what job code emits and hands it to the driver. */
#pragma once

#include "core/model/version.h"
#include "lua/library/fields.h"

#include <lua.h>

/* What the running code may emit. Each rule after EMIT_ANYTHING narrows the one before. */
enum emit_rule { EMIT_NOTHING, EMIT_ANYTHING, EMIT_KEYED, EMIT_KEYED_NUMBERS };

enum emit_rule emit_rule_of_map(const struct stage_shape *stage);

/* emit([key, ]value) */
int emit_pair(lua_State *L);
/* Emits the value at `index` under each field. [-0, +0, v] */
void emit_each_field(lua_State *L, struct field_cutter *cutter, int index);
/* Emits the value at `index`, a combiner's result, under an encoded key. [-0, +0, v] */
void emit_combined(lua_State *L, struct slice key, int index);

/* Raises, naming `caller`, unless a record's own code is running. [-0, +0, v] */
void emit_require_record(lua_State *L, const char *caller);
