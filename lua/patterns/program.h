/* A Lua pattern, compiled. The stock matcher parses the pattern again at every byte it tries; this
 * one looks each byte up in a table, and finds exactly the same matches. */
#pragma once

#include "core/base/slice.h"

#include <lua.h>
#include <stdint.h>

enum { PROGRAM_STEP_LIMIT = 64, PROGRAM_CAPTURE_LIMIT = 16 };

enum step_kind {
    STEP_ONE,
    STEP_OPTIONAL,
    STEP_LONGEST,  /* `*`, and `+` after a STEP_ONE. */
    STEP_RUN,      /* The same, where giving bytes back could never help. */
    STEP_SHORTEST, /* `-` */
    STEP_MARK,     /* One end of a capture. */
    STEP_END,      /* `$` */
    STEP_ACCEPT,
};

struct step {
    enum step_kind kind;
    int mark;
    int member_count;
    int outsider; /* Some byte that is not a member, if there is one. */
    bool has[UINT8_MAX + 1];
};

struct program {
    bool is_anchored;
    bool is_one_run; /* It is a class and `+`, perhaps captured. */
    int capture_count;
    bool is_position[PROGRAM_CAPTURE_LIMIT];
    const struct step *opening; /* What the first byte of any match must pass, or NULL. */
    struct step steps[];
};

/* Pushes a userdata that holds the program. For a pattern that is malformed or long, or that uses
 * %b, %f or a back reference, it pushes nil and returns NULL. `stock_match` is string.match, which
 * is asked what each class holds. [-0, +1, m] */
const struct program *program_compile(lua_State *L, struct slice pattern,
                                      lua_CFunction stock_match);
