/* darn.join and darn.left_join. The right input is planned first, so a key's right values arrive
 * before its left ones: the former are held, and the latter streamed past them. */
#pragma once

#include "core/base/encoding/key.h"
#include "core/model/shape/input.h"

#include <lua.h>

struct job_join {
    const char *left, *right; /* Names of inputs. */
    bool keeps_unmatched;
};

/* The counter that map used last, since making its name for each value would slow a join. */
struct join_note {
    enum key_kind kind;
    struct buffer name;
};

/* Adds both to the table on top. [-0, +0, m] */
void join_register(lua_State *L);

/* If the value on top is a join, replaces it with its function, and returns what lasts as long as
 * the state. Otherwise NULL. [-1, +1, m] */
const struct job_join *join_unwrap(lua_State *L);

/* If the selected stage has a join, checks that these are its two inputs, and puts the right one
 * first. [-0, +0, v] */
void join_arrange_inputs(lua_State *L, struct input_shape_list *inputs);

/* Counts values that map emits under keys of the type of `key`. [-0, +0, v] */
void join_note_keys(lua_State *L, struct slice key, size_t count);

/* Reduces the open record, which is this key. [-0, +0, e] */
void join_run(lua_State *L, struct slice key);
