/* Cuts a program's text into lexemes. */
#pragma once

#include "debugger/query/language/program.h"

enum lexeme_kind { LEXEME_END, LEXEME_NAME, LEXEME_NUMBER, LEXEME_STRING, LEXEME_SYMBOL };

struct lexeme {
    enum lexeme_kind kind;
    struct text_position position;
    /* In the program's arena, before a NUL. A string's is without its escapes. */
    struct slice text;
};

DEFINE_LIST(lexeme_list, struct lexeme);

/* Fills `lexemes`, a list on the heap, whose last is then a LEXEME_END. */
bool lexer_split(struct program *program, struct slice text, struct lexeme_list *lexemes,
                 struct error *err);
