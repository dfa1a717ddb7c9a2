/* The regular expressions of queries, which match bytes. `.` matches a newline too, and `^` and `$`
 * match only at the ends of the text. */
#pragma once

#include "core/base/error.h"
#include "core/base/slice.h"

struct query_regex;

enum query_regex_mode {
    QUERY_REGEX_ONE_TEXT,
    /* For a block of lines: `^` and `$` match at each line's ends, and `.` matches no newline. A
     * match may still span lines, as with `\s`, so check the line where it starts alone. */
    QUERY_REGEX_LINES,
};

enum query_regex_outcome { QUERY_REGEX_MATCHED, QUERY_REGEX_MISSED, QUERY_REGEX_RAN_AWAY };

struct query_regex *query_regex_compile(struct slice pattern, enum query_regex_mode mode,
                                        struct error *err);
/* Whether the pattern compiles. */
bool query_regex_check(struct slice pattern, struct error *err);
/* Accepts NULL. */
void query_regex_free(struct query_regex *regex);

size_t query_regex_group_count(const struct query_regex *regex);
enum query_regex_outcome query_regex_search(struct query_regex *regex, struct slice text);
/* A part of the text in which the last search matched. Group 0 is the whole match. One that took no
 * part, or does not exist, has NULL data. */
struct slice query_regex_group(const struct query_regex *regex, size_t group);
