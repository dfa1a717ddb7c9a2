#include "core/client/query/source.h"

#include "core/base/encoding/json.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/client/view/grid.h"
#include "debugger/query/ready.h"

#include <sys/stat.h>

static bool explain_unknown(const char *name, const char *kind, struct error *err) {
    struct text_list names = {0};
    LIST_EACH (ready, ready_list()) LIST_PUSH(&names, ready->name);
    const char *closest = text_closest(name, names.items, names.count);
    if (closest) {
        error_format(err, "there is no %s called '%s'; did you mean %s?", kind, name, closest);
    } else {
        error_format(err, "there is no %s called '%s'; 'darn query --list' lists the ready ones",
                     kind, name);
    }
    LIST_FREE(&names);
    return false;
}

static bool read_file(const char *path, struct arena *arena, struct slice *text,
                      struct error *err) {
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > PROGRAM_BYTE_LIMIT) {
        return error_set(err, "%s is too large to be a query; logs go after --logs, as a folder",
                         path);
    }
    return file_load(path, arena, text, err);
}

bool source_read(const char *operand, struct arena *arena, struct query_request *request,
                 struct error *err) {
    request->source = operand;
    if (ready_find(operand)) return true;
    if (strcmp(operand, "-") == 0) {
        request->source = "query";
        return read_file("/dev/stdin", arena, &request->text, err);
    }
    if (stat(operand, &(struct stat){0}) == 0)
        return read_file(operand, arena, &request->text, err);
    if (!strpbrk(operand, " (@")) return explain_unknown(operand, "file or ready query", err);
    request->source = "query";
    request->text = slice_of_text(operand);
    return true;
}

static void append_member(struct buffer *out, const char *before, const char *text) {
    buffer_append_text(out, before);
    json_append_string(out, slice_of_text(text), JSON_REPLACE_INVALID);
}

static void append_json_list(struct buffer *out, const struct ready_query_list *all) {
    buffer_append_byte(out, '[');
    LIST_EACH (ready, all) {
        append_member(out, ready == all->items ? "{\"name\":" : ",{\"name\":", ready->name);
        append_member(out, ",\"usage\":", ready->usage);
        append_member(out, ",\"summary\":", ready->summary);
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, "]\n");
}

static void append_plain_list(struct buffer *out, const struct ready_query_list *all) {
    struct grid grid = {0};
    LIST_EACH (ready, all) {
        grid_add_row(&grid);
        grid_add(&grid, "%s", ready->usage);
        grid_add(&grid, "%s", ready->summary);
    }
    grid_finish(&grid, out);
}

void source_append_list(struct buffer *out, bool as_json) {
    (as_json ? append_json_list : append_plain_list)(out, ready_list());
}

bool source_append_ready(struct buffer *out, const char *name, struct error *err) {
    const struct ready_query *ready = ready_find(name);
    if (ready) buffer_append_text(out, ready->text);
    return ready || explain_unknown(name, "ready query", err);
}
