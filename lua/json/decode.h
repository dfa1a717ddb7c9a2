/* JSON text as Lua values. Integers stay integers, null is darn.null, and an object is marked as
 * lua/values/values.h describes, so that it stays one when it is empty. */
#pragma once

#include "core/base/error.h"
#include "core/base/slice.h"

#include <lua.h>

struct json_options {
    /* Unless NULL, the text must be an object, and only these of its members are built. */
    const struct slice *members;
    size_t member_count;
    /* An integer that Lua cannot hold becomes a string of its digits, and not an error. */
    bool has_big_integers_as_text;
};

/* Pushes the one value that `text` holds, or nothing if it returns false; the error then gives the
 * place. The text needs no padding, and `options` may be NULL. [-0, +(0|1), m] */
bool json_push(lua_State *L, struct slice text, const struct json_options *options,
               struct error *err);
