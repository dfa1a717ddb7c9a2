#include "lua/inspection/tokens.h"

#include "core/base/memory.h"

#include <ctype.h>

static struct slice take(struct slice *code, size_t count) {
    struct slice taken = slice_at_most(*code, count);
    *code = slice_after(*code, taken.size);
    return taken;
}

/* NUL past the end. */
static char byte_at(struct slice code, size_t index) {
    return index < code.size ? code.data[index] : '\0';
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

static void skip_blanks(struct slice *code) {
    while (code->size > 0) {
        if (slice_starts_with(*code, slice_of_text("--"))) {
            skip_comment(code);
        } else if ((unsigned char)*code->data <= ' ') {
            take(code, 1);
        } else {
            return;
        }
    }
}

static size_t word_bytes(struct slice code) {
    size_t size = 0;
    while (token_is_word_byte(byte_at(code, size))) size++;
    return size;
}

static size_t number_bytes(struct slice code) {
    if (!isdigit((unsigned char)byte_at(code, *code.data == '.'))) return 0;
    char exponent_mark = tolower((unsigned char)byte_at(code, 1)) == 'x' ? 'p' : 'e';
    for (size_t size = 1;; size++) {
        char byte = byte_at(code, size);
        bool is_sign = (byte == '+' || byte == '-') && (code.data[size - 1] | ' ') == exponent_mark;
        if (!token_is_word_byte(byte) && byte != '.' && !is_sign) return size;
    }
}

static size_t symbol_bytes(struct slice code) {
    static const char *const LONG_SYMBOLS[] = {
        "...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::"};
    for (size_t i = 0; i < COUNT_OF(LONG_SYMBOLS); i++) {
        struct slice symbol = slice_of_text(LONG_SYMBOLS[i]);
        if (slice_starts_with(code, symbol)) return symbol.size;
    }
    return 1;
}

static enum token_kind take_text(struct slice *code, struct slice *text) {
    if (*code->data == '"' || *code->data == '\'') {
        *text = take_quoted_string(code);
        return TOKEN_STRING;
    }
    if (long_bracket_bytes(*code, '[')) {
        *text = take_long_string(code);
        return TOKEN_STRING;
    }
    if ((*text = take(code, number_bytes(*code))).size) return TOKEN_NUMBER;
    if ((*text = take(code, word_bytes(*code))).size) return TOKEN_WORD;
    *text = take(code, symbol_bytes(*code));
    return TOKEN_SYMBOL;
}

struct token token_take(struct slice *code) {
    skip_blanks(code);
    struct token token = {.kind = TOKEN_END, .extent = *code};
    if (code->size > 0) token.kind = take_text(code, &token.text);
    token.extent.size -= code->size;
    return token;
}
