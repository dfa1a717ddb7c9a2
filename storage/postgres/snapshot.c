#include "storage/postgres/snapshot.h"

#include "core/base/file.h"
#include "storage/postgres/dates.h"
#include "storage/postgres/table.h"
#include "storage/postgres/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

enum { WRITE_BYTES = 256 << 10, FETCH_BYTES = 4 << 20, FETCH_ROW_LIMIT = 10000 };

struct copying {
    const struct snapshot_request *request;
    struct postgres *connection;
    int descriptor;
    struct arena arena;
    const char *sql;
    struct text_list parameters;
    struct buffer lines;
};

/* A cursor would otherwise get a plan that is quick only for its first rows. */
bool snapshot_begin(struct postgres *connection, struct error *err) {
    return postgres_run(connection,
                        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; "
                        "SET LOCAL cursor_tuple_fraction = 1",
                        NULL, err);
}

static bool flush(struct copying *copying, struct error *err) {
    struct postgres *connection = copying->connection;
    if (connection->should_stop(connection->context)) return error_set(err, "interrupted");
    bool ok = file_write_all(copying->descriptor, buffer_slice(&copying->lines));
    copying->lines.size = 0;
    return ok || error_set_errno(err, "cannot keep its rows in the run's folder");
}

static bool add_parameter(struct copying *copying, const msgpack_object *value, struct error *err) {
    struct slice text = {0};
    if (value->type != MSGPACK_OBJECT_NIL) {
        copying->lines.size = 0;
        cell_append_text(&copying->lines, value, (struct cell_target){FORM_PLAIN, true});
        text = buffer_slice(&copying->lines);
        copying->lines.size = 0;
        if (!secrets_unmask(copying->request->secrets, &text, &copying->arena, err)) return false;
    }
    LIST_PUSH_IN(&copying->arena, &copying->parameters, text.data);
    return !text.data || strlen(text.data) == text.size ||
           error_set(err, "parameter $%zu holds a NUL, which PostgreSQL's text cannot",
                     copying->parameters.count);
}

static bool read_parameters(struct copying *copying, struct error *err) {
    struct slice packed = copying->request->query->parameters;
    struct pack_reader reader = {0};
    msgpack_object list = {0};
    bool ok = packed.size == 0 || pack_read(&reader, packed, &list) ||
              error_set(err, "its parameters are damaged");
    for (uint32_t i = 0; ok && list.type == MSGPACK_OBJECT_ARRAY && i < list.via.array.size; i++) {
        ok = add_parameter(copying, &list.via.array.ptr[i], err);
    }
    pack_reader_free(&reader);
    return ok;
}

static bool read_sql(struct copying *copying, struct error *err) {
    const struct query_shape *query = copying->request->query;
    if (*query->table) {
        const char *table = table_find(copying->connection, query->table, &copying->arena, err);
        if (table) copying->sql = arena_format(&copying->arena, "SELECT * FROM %s", table);
        return table != NULL;
    }
    struct slice text = slice_of_text(query->text);
    while (text.size > 0 &&
           (isspace((unsigned char)text.data[text.size - 1]) || text.data[text.size - 1] == ';'))
        text.size--;
    bool ok = secrets_unmask(copying->request->secrets, &text, &copying->arena, err);
    copying->sql = text.data;
    return ok;
}

static bool append_header(struct copying *copying, const PGresult *result, struct error *err) {
    struct text_list names = {0};
    for (int i = 0; i < libpq.PQnfields(result); i++) {
        const char *name = libpq.PQfname(result, i);
        if (text_list_has(&names, name)) {
            return error_set(err, "it has two columns named '%s'; rename one with AS", name);
        }
        LIST_PUSH_IN(&copying->arena, &names, name);
        buffer_format(&copying->lines, "%s%u:", i ? "\t" : "", libpq.PQftype(result, i));
        postgres_append_copy_field(&copying->lines, slice_of_text(name));
    }
    buffer_append_byte(&copying->lines, '\n');
    return names.count > 0 || error_set(err, "it has no columns; select some");
}

/* The server accepts only one query here, and runs none of it yet. */
static bool open_cursor(struct copying *copying, struct error *err) {
    const char *sql =
        arena_format(&copying->arena, "DECLARE darn_input NO SCROLL CURSOR FOR %s", copying->sql);
    if (!dates_check_parameters(copying->connection, sql, &copying->parameters, err) ||
        !postgres_run(copying->connection, sql, &copying->parameters, err))
        return false;
    PGresult *result = postgres_query(copying->connection, "FETCH 0 darn_input", NULL, err);
    bool ok = result && append_header(copying, result, err);
    libpq.PQclear(result);
    return ok;
}

static void append_rows(struct buffer *lines, const PGresult *result) {
    int row_count = libpq.PQntuples(result), column_count = libpq.PQnfields(result);
    for (int row = 0; row < row_count; row++) {
        for (int column = 0; column < column_count; column++) {
            if (libpq.PQgetisnull(result, row, column)) {
                buffer_append_text(lines, POSTGRES_COPY_NULL);
            } else {
                postgres_append_copy_field(
                    lines, (struct slice){libpq.PQgetvalue(result, row, column),
                                          (size_t)libpq.PQgetlength(result, row, column)});
            }
            buffer_append_byte(lines, column + 1 < column_count ? '\t' : '\n');
        }
    }
}

/* Fetches grow only while they stay small, since a row may be of any size. */
static bool fetch_rows(struct copying *copying, struct error *err) {
    uint64_t left = copying->request->row_limit ?: UINT64_MAX;
    for (uint64_t wanted = 1; left > 0;) {
        char sql[64];
        snprintf(sql, sizeof sql, "FETCH %" PRIu64 " darn_input", wanted);
        PGresult *result = postgres_query(copying->connection, sql, NULL, err);
        if (!result) return false;
        append_rows(&copying->lines, result);
        left = (uint64_t)libpq.PQntuples(result) < wanted ? 0 : left - wanted;
        libpq.PQclear(result);
        wanted = copying->lines.size < FETCH_BYTES ? 2 * wanted : (wanted + 1) / 2;
        wanted = MIN(MIN(wanted, FETCH_ROW_LIMIT), left);
        if (!flush(copying, err)) return false;
    }
    return true;
}

static bool copy_rows(struct copying *copying, struct error *err) {
    const char *sql = arena_format(&copying->arena, "COPY (%s\n) TO STDOUT", copying->sql);
    if (!postgres_run(copying->connection, sql, NULL, err)) return false;
    char *row;
    int size;
    while ((size = postgres_copy_get(copying->connection, &row, err)) > 0) {
        buffer_append(&copying->lines, row, (size_t)size);
        libpq.PQfreemem(row);
        if (copying->lines.size >= WRITE_BYTES && !flush(copying, err)) return false;
    }
    return size == 0 && flush(copying, err);
}

/* COPY is faster, and lets the server work in parallel. But it takes no parameters and no limit,
 * nor a query whose semicolon is followed by a comment. */
static bool write_rows(struct copying *copying, struct error *err) {
    bool suits_copy = copying->parameters.count == 0 && !copying->request->row_limit &&
                      !strchr(copying->sql, ';');
    return (suits_copy ? copy_rows : fetch_rows)(copying, err);
}

bool snapshot_write(const struct snapshot_request *request, int descriptor, struct error *err) {
    struct copying copying = {
        .request = request, .connection = request->connection, .descriptor = descriptor};
    bool ok = read_sql(&copying, err) && read_parameters(&copying, err) &&
              open_cursor(&copying, err) && write_rows(&copying, err) &&
              postgres_run(request->connection, "CLOSE darn_input", NULL, err);
    buffer_free(&copying.lines);
    arena_free(&copying.arena);
    return ok;
}
