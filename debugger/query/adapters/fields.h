/* Gives what a file holds the types that a relation declares. */
#pragma once

#include "debugger/query/adapters/stamp.h"
#include "debugger/query/language/program.h"

struct fields {
    const struct relation *relation;
    size_t file_column, line_column, stamp_column; /* Each may be NO_COLUMN. */
    struct number_list filled; /* The columns that come from records: all but the first two. */
    size_t nullable_column;    /* A string that is null when missing, as Log's level is. */

    const char *sources[PROGRAM_WIDTH_LIMIT]; /* The name that files have for each column. */
    struct arena arena;                       /* Holds those. */

    /* Of the current file. */
    struct stamp_reader stamps;
    char separator; /* Between its cells, or 0. It tells what a comma in a number can be. */

    struct arena texts; /* Strings made for the current record. */
    struct buffer scratch;
};

/* `fields` is zeroed, and is to be closed even if this fails. */
bool fields_open(struct fields *fields, const struct relation *relation, struct error *err);
void fields_close(struct fields *fields);

/* Gives NO_COLUMN if there is none, and refuses one of another type. */
bool fields_find_typed(const struct fields *fields, const char *name, enum column_type type,
                       size_t *column, struct error *err);
/* Refuses a declared field that is not among `names`, which end with NULL. */
bool fields_check_known(const struct fields *fields, const char *const *names, struct error *err);

/* Changes `sources` as "ts=Time, status=http.status" says. Accepts NULL. */
bool fields_read_sources(struct fields *fields, const char *detail, struct error *err);
/* Whether a file that lacks the column deserves a note. A built-in table is seldom filled whole. */
bool fields_is_expected(const struct fields *fields, size_t column);

struct value fields_missing(const struct fields *fields, size_t column);
/* Both set `row[column]`, which may borrow what was given. */
bool fields_set_text(struct fields *fields, struct value *row, size_t column, struct slice text,
                     struct error *err);
bool fields_set(struct fields *fields, struct value *row, size_t column, struct value given,
                struct error *err);
