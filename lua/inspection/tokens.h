/* Cuts Lua source into tokens, passing over comments and white space. */
#pragma once

#include "core/base/slice.h"

/* Keywords are words. */
enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    struct slice text;   /* Of a string, what lies between its delimiters. */
    struct slice extent; /* All of it. Empty, and at the end of the code, for TOKEN_END. */
};

/* Takes the next token off the front of `code`, into which it points. Any bytes are safe. */
struct token token_take(struct slice *code);

/* Whether it is this word or symbol. */
static inline bool token_is(struct token token, const char *text) {
    return slice_equal(token.extent, slice_of_text(text));
}

static inline bool token_is_word_byte(char byte) {
    return byte == '_' || (byte >= '0' && byte <= '9') ||
           ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}
