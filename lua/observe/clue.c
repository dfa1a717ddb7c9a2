#include "lua/observe/clue.h"

#include "lua/inspection/tokens.h"

static bool take_if(struct slice *code, const char *text) {
    struct slice rest = *code;
    if (!token_is(token_take(&rest), text)) return false;
    *code = rest;
    return true;
}

/* The text of a quoted string before any escape, and less a byte, which the escape might repeat. */
static struct slice take_certain_text(struct slice *code) {
    struct token token = token_take(code);
    if (token.kind != TOKEN_STRING || *token.extent.data == '[') return (struct slice){0};
    const char *escape = memchr(token.text.data, '\\', token.text.size);
    if (!escape) return token.text;
    size_t size = (size_t)(escape - token.text.data);
    return slice_at_most(token.text, size > 0 ? size - 1 : 0);
}

/* The longest run of bytes that stand for themselves, before any set. */
static struct slice longest_plain_run(struct slice pattern) {
    struct slice longest = {0};
    size_t start = 0;
    for (size_t at = 0; at < pattern.size && pattern.data[at] != '['; at++) {
        char byte = pattern.data[at];
        char next = at + 1 < pattern.size ? pattern.data[at + 1] : ' ';
        if (byte == '%' && next == 'b') break;
        if (strchr("^$().%*+-?", byte) || strchr("*-?", next)) {
            at += byte == '%';
            start = at + 1;
        } else if (at + 1 - start > longest.size) {
            longest = (struct slice){pattern.data + start, at + 1 - start};
        }
    }
    return longest;
}

/* Takes what follows a call's first argument. False if that argument goes on. */
static bool take_rest_of_call(struct slice *code) {
    if (take_if(code, ")")) return true;
    if (!take_if(code, ",")) return false;
    for (int depth = 1; depth > 0;) {
        struct token token = token_take(code);
        if (token.kind == TOKEN_END) return false;
        depth += token_is(token, "(") - token_is(token, ")");
    }
    return true;
}

static struct slice take_test(struct slice *code) {
    if (!take_if(code, "record")) return (struct slice){0};
    if (take_if(code, "==")) return take_certain_text(code);
    if (!take_if(code, ":") || !(take_if(code, "find") || take_if(code, "match")) ||
        !take_if(code, "(")) {
        return (struct slice){0};
    }
    struct slice pattern = take_certain_text(code);
    return take_rest_of_call(code) ? longest_plain_run(pattern) : (struct slice){0};
}

/* Whether the whole is false if the test before `rest` is. */
static bool only_narrows(struct slice rest) {
    struct token token = token_take(&rest);
    if (token.kind != TOKEN_END && !token_is(token, "and")) return false;
    while (token.kind != TOKEN_END && !token_is(token, "or")) token = token_take(&rest);
    return token.kind == TOKEN_END;
}

struct slice clue_of(const char *condition) {
    struct slice code = slice_of_text(condition);
    struct slice clue = take_test(&code);
    return only_narrows(code) ? clue : (struct slice){0};
}

/* memmem() first builds a table, which takes longer than searching a typical line. */
bool clue_is_in(struct slice clue, struct slice record) {
    while (record.size >= clue.size) {
        const char *start = memchr(record.data, *clue.data, record.size - clue.size + 1);
        if (!start) return false;
        size_t last = clue.size - 1;
        if (start[last] == clue.data[last] && memcmp(start, clue.data, last) == 0) return true;
        record = slice_after(record, (size_t)(start - record.data) + 1);
    }
    return false;
}
