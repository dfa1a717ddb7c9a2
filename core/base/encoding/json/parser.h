/* All that C calls of simdjson. C++ reads this header too; json/tape.h is for using the result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed tape is ready. */
struct tape {
    struct tape_parser *parser;
    const uint64_t *words;
    const char *strings;
};

/* Whether the text is one JSON value, which then lasts until the next call. json/flaw.h says why it
 * is not. */
bool tape_parse(struct tape *tape, const char *text, size_t size);
/* The tape can be used again. */
void tape_free(struct tape *tape);
