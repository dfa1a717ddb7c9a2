/* Numbers and users' bytes as text, and the pieces of messages. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

void text_append_integer(struct buffer *out, int64_t number);
/* The shortest digits that read back as `number`, with ".0" on a whole one; "inf", "-inf", "nan".
 * Below 0.0001 and from 1e+16 they take an exponent instead. */
void text_append_float(struct buffer *out, double number);

/* A TSV field: tab, newline, carriage return and backslash become \t, \n, \r and \\. */
void text_append_field(struct buffer *out, struct slice bytes);

/* Bytes made harmless to a terminal: control characters (C1 and those that set the direction of
 * text too) and invalid UTF-8 become \t, \n, \r or \xNN. With `keep_layout`, tabs and newlines pass
 * unchanged. */
void text_append_printable(struct buffer *out, struct slice bytes, bool keep_layout);
/* The same on one line, cut to about `limit` bytes on a character boundary and ended with "...". */
void text_append_excerpt(struct buffer *out, struct slice bytes, size_t limit);

/* The length of the UTF-8 character that `bytes` start with, or 0 if they start with none. */
size_t text_character_bytes(struct slice bytes);

/* What follows `prefix` in `text`. NULL if `text` is NULL or starts otherwise. */
static inline const char *text_after(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Short text returned by value, for use as a printf argument: text_count(n).text. */
struct short_text {
    char text[64];
};

struct short_text text_count(uint64_t number);                     /* 9,997 */
struct short_text text_counted(uint64_t number, const char *noun); /* 1 record, 9,997 records */
struct short_text text_bytes(uint64_t bytes);           /* 12 B, 1.5 KB, 64 MB; by 1024 */
struct short_text text_duration(uint64_t milliseconds); /* 0.4s, 12s, 3m05s, 2h10m */

/* The candidate that `word` is probably a misspelling of, or NULL. */
const char *text_closest(const char *word, const char *const *candidates, size_t count);
