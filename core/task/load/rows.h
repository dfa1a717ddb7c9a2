/* The run's results in their final order, as lines for COPY, without those that were skipped. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/workbench.h"
#include "storage/output/columns.h"
#include "storage/postgres/table.h"

enum row_outcome { ROW_FOUND, ROW_MISFIT, ROW_END, ROW_FAILED };

/* The caller sets the first three, which are borrowed, and zeroes the rest. */
struct rows {
    struct workbench *bench;
    const struct assignment *assignment;
    const struct postgres_table *table;

    struct number_list filled; /* The table's columns that each line has. */
    uint64_t ordinal;          /* Of the last row, among all results. */
    uint64_t count;            /* Since the rewind. */
    const char *cause;         /* Of the last misfit; equal for those that one repair would mend. */

    struct merge *merge;
    size_t passed_skips;
    struct columns layout;
    struct buffer scratch;
};

void rows_free(struct rows *rows);

/* Sets `filled`: to the job's columns, or else to the key and what any row names, which may take a
 * pass over them all. Returns their names in `arena`. */
bool rows_choose_columns(struct rows *rows, struct arena *arena, struct text_list *names,
                         struct error *err);

/* Comes before the first row of each pass. */
void rows_rewind(struct rows *rows);

/* Appends the next line. For a misfit, `err` says what is wrong with it, and one that no line can
 * hold is appended as JSON. It also fails once the attempt is asked to stop. */
enum row_outcome rows_next(struct rows *rows, struct buffer *out, struct error *err);

/* Reads the rest, for the sake of `count`. */
bool rows_pass_over(struct rows *rows, struct error *err);
