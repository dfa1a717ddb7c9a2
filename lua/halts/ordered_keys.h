/* A table's keys in an order that depends only on what it holds: 1, 2, 3 and so on as far as they
 * go, then booleans, other numbers and strings. Keys of other types have no such order, and come
 * last. */
#pragma once

#include "core/model/secret.h"

#include <lua.h>

struct ordered_key {
    int index; /* On the stack. */
    int rank;
    long double number;  /* Holds any integer or float exactly. A boolean is 0 or 1. */
    struct slice string; /* Masked, so that a replay, which has only masks, gets the same order. */
};

struct ordered_keys {
    size_t length; /* Of the run from 1. */
    DEFINE_LIST(ordered_key_list, struct ordered_key) others;
    size_t orderless_count; /* Among the others. */
    bool is_over_limit;     /* Then `length` goes no further, and there are no others. */
    struct arena arena;
};

/* Looks at about `limit` keys at most, and pushes the others. Makes no Lua object, so it starts no
 * finalizer. Leaves room for a few more values. [-0, +?, -] */
void ordered_keys_push(lua_State *L, int table, size_t limit, const struct secret_list *secrets,
                       struct ordered_keys *keys);
void ordered_keys_free(struct ordered_keys *keys);
