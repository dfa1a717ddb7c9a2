#include "lua/inspection/scan.h"

#include "lua/inspection/tokens.h"

/* `code` follows the word `require`, and `before` precedes it. */
static void read_call(struct token before, struct slice code, struct arena *arena,
                      struct requirement_list *found) {
    struct token name = token_take(&code);
    bool is_prefix = false;
    if (token_is(name, "(") || (token_is(name, ",") && token_is(before, "("))) {
        name = token_take(&code);
        is_prefix = token_is(token_take(&code), "..");
    }
    if (name.kind != TOKEN_STRING || name.text.size == 0) return;
    LIST_PUSH_IN(arena, found, (struct requirement){arena_copy(arena, name.text).data, is_prefix});
}

void scan_requirements(struct slice code, struct arena *arena, struct requirement_list *found) {
    struct token before = {.kind = TOKEN_END};
    for (struct token token; (token = token_take(&code)).kind != TOKEN_END; before = token) {
        if (token_is(token, "require") && !token_is(before, ".") && !token_is(before, ":")) {
            read_call(before, code, arena, found);
        }
    }
}
