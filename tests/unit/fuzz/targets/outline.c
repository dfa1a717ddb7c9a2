/* darn cuts Lua source into the tokens that Lua does, and its outline stays within the source. */
#include "debugger/patch/outline.h"

#include "lua/inspection/tokens.h"
#include "tests/unit/fuzz/fuzz.h"
#include "tests/unit/fuzz/lua_state.h"

#include <lauxlib.h>

static int append_piece(lua_State *L, const void *piece, size_t size, void *out) {
    (void)L;
    buffer_append(out, piece, size);
    return 0;
}

/* Empty if it does not compile. */
static struct slice bytecode_of(struct slice code) {
    lua_State *L = fuzz_lua();
    struct buffer bytecode = {0};
    if (luaL_loadbufferx(L, code.data, code.size, "=code", "t") == LUA_OK)
        lua_dump(L, append_piece, &bytecode, false);
    return fuzz_keep(&bytecode);
}

/* The tokens on their own lines, with spaces between them and in the place of comments. */
static struct slice respace(struct slice code) {
    struct buffer out = {0};
    for (struct token token = {.kind = TOKEN_WORD}; token.kind != TOKEN_END;) {
        const char *gap = code.data;
        token = token_take(&code);
        for (; gap < token.extent.data; gap++)
            buffer_append_byte(&out, *gap == '\n' || *gap == '\r' ? *gap : ' ');
        buffer_append_slice(&out, token.extent);
        buffer_append_byte(&out, ' ');
    }
    return fuzz_keep(&out);
}

static bool lies_within(struct slice part, struct slice whole) {
    return part.size == 0 ||
           (part.data >= whole.data && part.data + part.size <= whole.data + whole.size);
}

static void check_definition(const struct definition *definition, struct slice code) {
    REQUIRE(*definition->name);
    REQUIRE(lies_within(definition->whole, code));
    REQUIRE(lies_within(definition->value, definition->whole));
    REQUIRE(lies_within(definition->body, definition->whole));
    REQUIRE(definition->outermost >= code.data && definition->outermost <= definition->whole.data);
}

void fuzz_outline(struct slice input) {
    struct slice respaced = respace(input);
    struct slice bytecode = bytecode_of(input);
    if (bytecode.size == 0) return;
    REQUIRE_SAME(bytecode, bytecode_of(respaced));

    struct outline outline = outline_of(input, &fuzz_arena);
    LIST_EACH (definition, &outline.definitions) check_definition(definition, input);
    REQUIRE(lies_within(outline.return_statement, input));
    REQUIRE(lies_within(outline.return_value, outline.return_statement));
    REQUIRE(outline_of(respaced, &fuzz_arena).definitions.count == outline.definitions.count);
}
