/* The names of a CSV file's columns, and how a job's columns are found among them. */
#pragma once

#include "core/model/input.h"

enum { HEADING_LIMIT = 50000 };

/* The trimmed cells of `row`, in `arena`. None if it is flawed or beyond the limit. */
struct text_list headings_cut(struct slice row, char separator, struct arena *arena);

/* Appends its position to each that is empty or repeated, as in "_4" and "name_7", so that asking
 * for "name" never picks one of two by chance. */
void headings_make_distinct(struct text_list *headings, struct arena *arena);

/* Finds the heading that is `name`, or failing that the only one that differs in ASCII case. */
bool headings_find(const struct text_list *headings, const char *name, size_t *index);

/* The first of `columns` that is not among them, or NULL. */
const char *headings_first_absent(const struct text_list *headings,
                                  const struct input_column_list *columns);

/* Says that `name` is not among them, and lists them. `where` is as in "votes.csv". */
bool headings_fail_to_find(const struct text_list *headings, const char *name, const char *where,
                           struct error *err);
