/* Any Lua value as text for people, much as it would be written in Lua. Keys come in order, and
 * secrets are masked. */
#pragma once

#include "core/base/buffer.h"

#include <lua.h>

enum show_style {
    SHOW_LINE, /* Nearly whole, on one line. */
    SHOW_PAGE, /* What fits a few screens, on several lines if it is wide. */
    /* A few hundred bytes, which depend on nothing but the value's contents. It calls no
     * __tostring, makes no Lua object and cannot fail. */
    SHOW_GLIMPSE,
};

/* Appends the value at `index`. False if a __tostring fails: its error is then on top.
 * [-0, +(0|1), -] */
bool show_append(lua_State *L, int index, enum show_style style, struct buffer *out);
/* Appends a glimpse of a key as a constructor has it: `name`, `[1]` or `["a b"]`. [-0, +0, -] */
void show_key(lua_State *L, int index, struct buffer *out);
/* Pushes all values from `first` to the top as one text, with tabs between them. [-0, +1, e] */
void show_push_all(lua_State *L, int first, enum show_style style);

/* A Lua function that is `tostring`, except that it spells out tables and darn.null. */
int show_value(lua_State *L);
