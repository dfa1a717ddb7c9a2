/* What the catalogue says about a table that a job reads or fills. */
#pragma once

#include "core/model/shape/output.h"
#include "storage/postgres/cell.h"
#include "storage/postgres/connection.h"

struct postgres_table {
    const char *name;            /* With its schema, and quoted for SQL. */
    struct text_list columns;    /* Those that the job lists, or else all that can be written. */
    struct cell_target *targets; /* For each of them. */
    const char *deferrable;      /* Its constraints of that kind, as a list for SQL; or "". */
    bool refers_to_itself;
};

/* Finds "name" or "schema.name", and returns it as `struct postgres_table` has it, or NULL. Case
 * counts. A name that holds a double quote is read as SQL reads it. */
const char *table_find(struct postgres *connection, const char *name, struct arena *arena,
                       struct error *err);

/* Fails if the catalogue shows that the output cannot be written as the job asks. It changes
 * nothing. */
bool table_describe(struct postgres *connection, const struct output_shape *output,
                    struct arena *arena, struct postgres_table *table, struct error *err);

/* That of a column whose type has this oid. */
bool table_form_of_type(struct postgres *connection, uint32_t type, enum cell_form *form,
                        struct error *err);

/* Each name in double quotes, with commas between. */
const char *table_quote_names(const struct text_list *names, struct arena *arena);
