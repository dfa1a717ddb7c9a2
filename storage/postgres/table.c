#include "storage/postgres/table.h"

#include "core/base/memory.h"
#include "storage/postgres/text.h"

/* The texts of the result's one row, or NULL. `sql` has one parameter. */
static const char **ask_row(struct postgres *connection, const char *sql, const char *parameter,
                            struct arena *arena, struct error *err) {
    PGresult *result = postgres_query(connection, sql, &(struct text_list){&parameter, 1, 1}, err);
    if (!result) return NULL;
    const char **row = arena_zeroed(arena, libpq.PQnfields(result), sizeof *row);
    for (int i = 0; i < libpq.PQnfields(result); i++) {
        row[i] =
            libpq.PQntuples(result) ? arena_copy_text(arena, libpq.PQgetvalue(result, 0, i)) : "";
    }
    libpq.PQclear(result);
    return row;
}

static const char *quote_table_name(const char *name, struct arena *arena) {
    if (strchr(name, '"')) return name;
    const char *dot = strchr(name, '.');
    if (!dot) return arena_format(arena, "\"%s\"", name);
    return arena_format(arena, "\"%.*s\".\"%s\"", (int)(dot - name), name, dot + 1);
}

const char *table_find(struct postgres *connection, const char *name, struct arena *arena,
                       struct error *err) {
    const char **found = ask_row(connection,
                                 "SELECT format('%s.%I', relnamespace::regnamespace, relname) "
                                 "FROM pg_class WHERE oid = to_regclass($1)",
                                 quote_table_name(name, arena), arena, err);
    if (!found) return NULL;
    if (*found[0]) return found[0];
    error_format(err,
                 "the database %s has no table '%s'; create it, or check its schema and the case "
                 "of its letters",
                 libpq.PQdb(connection->raw), name);
    return NULL;
}

const char *table_quote_names(const struct text_list *names, struct arena *arena) {
    struct buffer list = {0};
    LIST_EACH (name, names) {
        if (list.size) buffer_append_text(&list, ", ");
        postgres_append_identifier(&list, slice_of_text(*name));
    }
    const char *text = arena_copy_text(arena, buffer_text(&list));
    buffer_free(&list);
    return text;
}

/* Gives the type `own` an `element` if it is an array. A domain has the output function of its
 * base. */
#define JOIN_ELEMENT                                                                     \
    "LEFT JOIN pg_type base ON base.oid = own.typbasetype LEFT JOIN pg_type element ON " \
    "own.typcategory = 'A' AND element.oid = coalesce(base.typelem, own.typelem) "
#define OUTPUT_FUNCTION "coalesce(element.typoutput, own.typoutput)"

/* A range of numbers passes for one of dates, which does no harm. */
static enum cell_form form_of(const char *output_function) {
    static const struct {
        const char *function;
        enum cell_form form;
    } FORMS[] = {
        {"int2out", FORM_INTEGER}, {"int4out", FORM_INTEGER},     {"int8out", FORM_INTEGER},
        {"json_out", FORM_JSON},   {"jsonb_out", FORM_JSON},      {"byteaout", FORM_BYTEA},
        {"date_out", FORM_DATE},   {"timestamp_out", FORM_DATE},  {"timestamptz_out", FORM_DATE},
        {"range_out", FORM_DATE},  {"multirange_out", FORM_DATE},
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (strcmp(output_function, FORMS[i].function) == 0) return FORMS[i].form;
    }
    return FORM_PLAIN;
}

bool table_form_of_type(struct postgres *connection, uint32_t type, enum cell_form *form,
                        struct error *err) {
    enum { TEXT_TYPE = 25, VARCHAR_TYPE = 1043 };
    *form = FORM_PLAIN;
    if (type == TEXT_TYPE || type == VARCHAR_TYPE) return true;
    struct arena arena = {0};
    const char **row =
        ask_row(connection,
                "SELECT " OUTPUT_FUNCTION " FROM pg_type own " JOIN_ELEMENT "WHERE own.oid = $1",
                arena_format(&arena, "%u", type), &arena, err);
    if (row) *form = form_of(row[0]);
    arena_free(&arena);
    return row != NULL;
}

static bool read_columns(struct postgres *connection, struct arena *arena,
                         struct postgres_table *table, struct error *err) {
    static const char SQL[] =
        "SELECT attname, " OUTPUT_FUNCTION ", own.typcategory = 'A' "
        "FROM pg_attribute JOIN pg_type own ON own.oid = atttypid " JOIN_ELEMENT
        "WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' "
        "ORDER BY attnum";
    PGresult *result =
        postgres_query(connection, SQL, &(struct text_list){&table->name, 1, 1}, err);
    if (!result) return false;
    table->targets = arena_zeroed(arena, libpq.PQntuples(result), sizeof *table->targets);
    for (int i = 0; i < libpq.PQntuples(result); i++) {
        LIST_PUSH_IN(arena, &table->columns,
                     arena_copy_text(arena, libpq.PQgetvalue(result, i, 0)));
        table->targets[i] = (struct cell_target){form_of(libpq.PQgetvalue(result, i, 1)),
                                                 *libpq.PQgetvalue(result, i, 2) == 't'};
    }
    libpq.PQclear(result);
    return table->columns.count > 0 || error_set(err, "%s has no columns to fill", table->name);
}

static bool find_column(const struct postgres_table *table, const char *name, struct arena *arena,
                        size_t *index, struct error *err) {
    for (*index = 0; *index < table->columns.count; ++*index) {
        if (strcmp(table->columns.items[*index], name) == 0) return true;
    }
    return error_set(err, "%s has no column '%s' that can be written; it has %s", table->name, name,
                     table_quote_names(&table->columns, arena));
}

static bool choose_columns(const struct output_shape *output, struct arena *arena,
                           struct postgres_table *table, struct error *err) {
    size_t index;
    LIST_EACH (name, &output->table.key) {
        if (!find_column(table, *name, arena, &index, err)) return false;
    }
    if (output->columns.count == 0) return true;
    struct cell_target *targets = arena_zeroed(arena, output->columns.count, sizeof *targets);
    for (size_t i = 0; i < output->columns.count; i++) {
        if (!find_column(table, output->columns.items[i], arena, &index, err)) return false;
        targets[i] = table->targets[index];
    }
    table->columns = output->columns;
    table->targets = targets;
    return true;
}

static bool read_facts(struct postgres *connection, enum load_mode mode, struct arena *arena,
                       struct postgres_table *table, struct error *err) {
    enum { IS_TABLE, MAY_INSERT, MAY_DELETE, REFERS_TO_ITSELF, DEFERRABLE, FOLLOWERS };
    static const char SQL[] =
        "WITH family AS (SELECT $1::regclass::oid UNION SELECT relid FROM pg_partition_tree($1)), "
        "own AS (SELECT * FROM pg_constraint WHERE conrelid IN (TABLE family)) "
        "SELECT relkind IN ('r', 'p'), has_any_column_privilege(oid, 'INSERT'), "
        "has_table_privilege(oid, 'DELETE'), "
        "EXISTS (SELECT FROM own WHERE confrelid IN (TABLE family)), "
        "(SELECT string_agg(format('%s.%I', connamespace::regnamespace, conname), ', ') "
        "FROM own WHERE condeferrable), "
        "(SELECT string_agg(DISTINCT conrelid::regclass::text, ', ') FROM pg_constraint "
        "WHERE confrelid IN (TABLE family) AND conrelid NOT IN (TABLE family) "
        "AND confdeltype IN ('c', 'n', 'd')) "
        "FROM pg_class WHERE oid = $1::regclass";
    const char **facts = ask_row(connection, SQL, table->name, arena, err);
    if (!facts) return false;
    table->refers_to_itself = *facts[REFERS_TO_ITSELF] == 't';
    table->deferrable = facts[DEFERRABLE];
    if (*facts[IS_TABLE] != 't') {
        return error_set(err, "%s is not an ordinary table; name one that is", table->name);
    }
    if (*facts[MAY_INSERT] != 't' || (mode == LOAD_REPLACE && *facts[MAY_DELETE] != 't')) {
        return error_set(err, "the user %s may not fill %s; have its owner grant INSERT%s",
                         libpq.PQuser(connection->raw), table->name,
                         mode == LOAD_REPLACE ? " and DELETE" : "");
    }
    return mode != LOAD_REPLACE || !*facts[FOLLOWERS] ||
           error_set(err,
                     "replacing the rows of %s would delete or change those of %s, through a "
                     "foreign key's ON DELETE; use mode = \"upsert\"",
                     table->name, facts[FOLLOWERS]);
}

/* Only the planner knows which indexes can serve ON CONFLICT. */
static bool check_key(struct postgres *connection, const struct text_list *key, const char *table,
                      struct arena *arena, struct error *err) {
    const char *names = table_quote_names(key, arena);
    const char *sql = arena_format(
        arena, "EXPLAIN INSERT INTO %s DEFAULT VALUES ON CONFLICT (%s) DO NOTHING", table, names);
    if (postgres_run(connection, sql, NULL, err)) return true;
    if (!postgres_failed_with(connection, "42P10")) return false;
    return error_set(
        err, "an upsert needs a unique index on its key; run: CREATE UNIQUE INDEX ON %s (%s)",
        table, names);
}

bool table_describe(struct postgres *connection, const struct output_shape *output,
                    struct arena *arena, struct postgres_table *table, struct error *err) {
    const struct table_shape *shape = &output->table;
    *table = (struct postgres_table){.name = table_find(connection, shape->name, arena, err)};
    return table->name && read_facts(connection, shape->mode, arena, table, err) &&
           read_columns(connection, arena, table, err) &&
           choose_columns(output, arena, table, err) &&
           (shape->mode != LOAD_UPSERT ||
            check_key(connection, &shape->key, table->name, arena, err));
}
