#include "lua/inspection/scan.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    struct slice text; /* Of a string, what lies between its delimiters. */
};

static struct slice take(struct slice *code, size_t count) {
    struct slice taken = slice_at_most(*code, count);
    *code = slice_after(*code, taken.size);
    return taken;
}

/* NUL past the end. */
static char byte_at(struct slice code, size_t index) {
    return index < code.size ? code.data[index] : '\0';
}

static bool is_word_byte(char byte) {
    return byte == '_' || (byte >= '0' && byte <= '9') ||
           ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

/* The length of [==[ or ]==] if `code` starts with one, given its `bracket`; otherwise 0. */
static size_t long_bracket_bytes(struct slice code, char bracket) {
    if (byte_at(code, 0) != bracket) return 0;
    size_t size = 1;
    while (byte_at(code, size) == '=') size++;
    return byte_at(code, size) == bracket ? size + 1 : 0;
}

static struct slice take_long_string(struct slice *code) {
    size_t bracket_bytes = take(code, long_bracket_bytes(*code, '[')).size;
    size_t size = 0;
    while (size < code->size &&
           long_bracket_bytes(slice_after(*code, size), ']') != bracket_bytes) {
        size++;
    }
    struct slice text = take(code, size);
    take(code, bracket_bytes);
    return text;
}

static struct slice take_quoted_string(struct slice *code) {
    char quote = *take(code, 1).data;
    size_t size = 0;
    while (size < code->size && code->data[size] != quote) size += code->data[size] == '\\' ? 2 : 1;
    struct slice text = take(code, size);
    take(code, 1);
    return text;
}

static void skip_comment(struct slice *code) {
    take(code, strlen("--"));
    if (long_bracket_bytes(*code, '[')) {
        take_long_string(code);
        return;
    }
    while (code->size > 0 && *code->data != '\n' && *code->data != '\r') take(code, 1);
}

static struct token take_token(struct slice *code) {
    while (code->size > 0) {
        char first = *code->data;
        if (slice_starts_with(*code, slice_of_text("--"))) {
            skip_comment(code);
        } else if ((unsigned char)first <= ' ') {
            take(code, 1);
        } else if (first == '"' || first == '\'') {
            return (struct token){TOKEN_STRING, take_quoted_string(code)};
        } else if (long_bracket_bytes(*code, '[')) {
            return (struct token){TOKEN_STRING, take_long_string(code)};
        } else {
            size_t size = 1;
            while (is_word_byte(first) && is_word_byte(byte_at(*code, size))) size++;
            while (first == '.' && byte_at(*code, size) == '.') size++;
            return (struct token){is_word_byte(first) ? TOKEN_WORD : TOKEN_SYMBOL,
                                  take(code, size)};
        }
    }
    return (struct token){.kind = TOKEN_END};
}

static bool is(struct token token, const char *text) {
    return token.kind != TOKEN_STRING && slice_equal(token.text, slice_of_text(text));
}

/* `code` follows the word `require`, and `before` precedes it. */
static void read_call(struct token before, struct slice code, struct arena *arena,
                      struct requirement_list *found) {
    struct token name = take_token(&code);
    bool is_prefix = false;
    if (is(name, "(") || (is(name, ",") && is(before, "("))) {
        name = take_token(&code);
        is_prefix = is(take_token(&code), "..");
    }
    if (name.kind != TOKEN_STRING || name.text.size == 0) return;
    LIST_PUSH_IN(arena, found, (struct requirement){arena_copy(arena, name.text).data, is_prefix});
}

void scan_requirements(struct slice code, struct arena *arena, struct requirement_list *found) {
    struct token before = {.kind = TOKEN_END};
    for (struct token token; (token = take_token(&code)).kind != TOKEN_END; before = token) {
        if (is(token, "require") && !is(before, ".") && !is(before, ":")) {
            read_call(before, code, arena, found);
        }
    }
}
