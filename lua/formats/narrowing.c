#include "lua/formats/narrowing.h"

#include "lua/host/state.h"
#include "lua/inspection/tokens.h"

static bool take_if(struct slice *code, const char *text) {
    struct slice rest = *code;
    if (!token_is(token_take(&rest), text)) return false;
    *code = rest;
    return true;
}

/* Takes .name or ["name"]. */
static bool take_field(struct slice *code, struct slice *name) {
    bool is_dotted = take_if(code, ".");
    if (!is_dotted && !take_if(code, "[")) return false;
    struct token token = token_take(code);
    *name = token.text;
    if (is_dotted) return token.kind == TOKEN_WORD;
    return token.kind == TOKEN_STRING && *token.extent.data != '[' &&
           !memchr(name->data, '\\', name->size) && take_if(code, "]");
}

static int bracket_step(struct token token) {
    if (token.kind != TOKEN_SYMBOL || token.extent.size != 1) return 0;
    return (strchr("([{", *token.extent.data) != NULL) -
           (strchr(")]}", *token.extent.data) != NULL);
}

/* Whether what `rest` follows could be among the targets of an assignment. */
static bool may_be_assigned(struct slice rest) {
    bool awaits_name = false;
    for (int depth = 0; depth >= 0;) {
        struct token token = token_take(&rest);
        int step = bracket_step(token);
        depth += step;
        if (token.kind == TOKEN_END) return false;
        if (depth == 0 && token_is(token, "=")) return true;
        bool is_link = token_is(token, ",") || token_is(token, ".") || token_is(token, ":");
        bool goes_on = depth > 0 || step != 0 || is_link || token.kind == TOKEN_STRING ||
                       (token.kind == TOKEN_WORD && awaits_name);
        if (!goes_on) return false;
        awaits_name = is_link;
    }
    return false;
}

/* The function's lines. Lua ends a line at a lone CR too, so with one of those it gives up. */
static bool find_lines(struct slice code, const lua_Debug *info, struct slice *lines) {
    const char *start = code.data;
    for (int number = 1; number <= info->lastlinedefined && code.size > 0; number++) {
        if (number == info->linedefined) start = code.data;
        struct slice line = slice_take_line(&code);
        if (line.size > 1 && memchr(line.data, '\r', line.size - 1)) return false;
    }
    *lines = (struct slice){start, (size_t)(code.data - start)};
    return true;
}

/* Adds to the set on top. The first mention of `record` is taken for its declaration; should that
 * be wrong, the true one is no field access and fails the test. A closure could keep the record,
 * and the debug library could reach it from outside. [-0, +0, m] */
static bool gather_fields(lua_State *L, struct slice code, struct slice lines, const char *record) {
    bool is_declared = false;
    for (struct token token; (token = token_take(&code)).kind != TOKEN_END;) {
        if (token_is(token, "debug")) return false;
        if (token.extent.data < lines.data || token.extent.data >= lines.data + lines.size)
            continue;
        if (is_declared && token_is(token, "function")) return false;
        if (!token_is(token, record)) continue;
        if (!is_declared) {
            is_declared = true;
            continue;
        }
        struct slice name, rest = code;
        if (!take_field(&rest, &name) || may_be_assigned(rest)) return false;
        stack_push_slice(L, name);
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
    return is_declared;
}

void narrowing_push_fields(lua_State *L) {
    lua_Debug info;
    host_push_function(L, SITE_MAP);
    const char *record = lua_getlocal(L, NULL, 1);
    lua_getinfo(L, ">S", &info);
    const struct source_file *file =
        *info.source == '@' ? version_file_named(host_of(L)->version, info.source + 1) : NULL;
    struct slice code = file ? modules_code_of(file) : (struct slice){0};
    struct slice lines;
    lua_newtable(L);
    if (file && record && strcmp(record, "_ENV") != 0 && find_lines(code, &info, &lines) &&
        gather_fields(L, code, lines, record)) {
        return;
    }
    lua_pop(L, 1);
    lua_pushboolean(L, false);
}
