/* What the debugger's tests share. */
#pragma once

#include "tests/e2e/engine_rig.h"

/* Feeds `commands` to `darn debug ARGUMENTS`, which must succeed, and gives both of its streams. */
static inline const char *debug(const char *arguments, const char *commands) {
    return darn_fed(commands, EXIT_DONE, "debug %s 2>&1", arguments).out;
}

/* Each of the pieces must come after the one before. */
#define expect_in_order(text, ...) expect_pieces(text, (const char *[]){__VA_ARGS__, NULL})

static inline void expect_pieces(const char *text, const char *const *pieces) {
    for (const char *rest = text; *pieces; pieces++) {
        const char *found = strstr(rest, *pieces);
        cr_assert(found, "expected <%s> after byte %td of <%s>", *pieces, rest - text, text);
        rest = found + strlen(*pieces);
    }
}
