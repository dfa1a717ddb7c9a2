/* Passes over the lines that a rule has no use for, a block at a time. It never rules out a line
 * that meets its demands, and may let others through. */
#pragma once

#include "core/base/buffer.h"
#include "storage/input/scan.h"

static inline struct slice line_without_cr(struct slice text) {
    while (text.size > 0 && text.data[text.size - 1] == '\r') text.size--;
    return text;
}

/* A zeroed one rules out nothing. */
struct line_sieve {
    struct slice needle;
    struct buffer literal;                  /* Of the pattern. */
    struct query_regex *in_line, *in_block; /* The second only if it finds all the first does. */
    bool minds_cr;                          /* It does not, in a block that holds a CR. */
};

/* The line must hold `text`, which is borrowed. */
void line_sieve_demand_part(struct line_sieve *sieve, struct slice text);
/* The whole line must match `pattern`. */
void line_sieve_demand_match(struct line_sieve *sieve, struct slice pattern);
void line_sieve_free(struct line_sieve *sieve);

static inline bool line_sieve_is_set(const struct line_sieve *sieve) {
    return sieve->needle.size > 0 || sieve->in_line;
}

/* Measures the whole lines that it rules out at the front of `bytes`, which are not empty. `has_cr`
 * says whether they may hold one. SCAN_PADDING_BYTES must be readable after them. */
struct scan line_sieve_pass(struct line_sieve *sieve, struct slice bytes, char terminator,
                            bool has_cr);
