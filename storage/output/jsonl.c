#include "storage/output/jsonl.h"

#include "core/base/encoding/json.h"
#include "core/base/encoding/json_fit.h"

static bool check_cells(const struct cell_list *cells, struct error *err) {
    static const char *const MISFITS[] = {
        [JSON_NOT_FINITE] = "JSON has no NaN or infinity; emit darn.null or a string instead",
        [JSON_NOT_UTF8] = "it has text that is not UTF-8, which JSON cannot hold; give the input "
                          "its 'encoding', or convert the text in a 'finish'"};
    LIST_EACH (cell, cells) {
        enum json_fit fit = json_fit_of(cell);
        if (fit != JSON_FITS) return error_set(err, "%s", MISFITS[fit]);
    }
    return true;
}

static void append_member(char before, const char *name, const msgpack_object *value,
                          struct buffer *out) {
    buffer_append_byte(out, before);
    json_append_string(out, slice_of_text(name), JSON_KEEP_INVALID);
    buffer_append_byte(out, ':');
    json_append(out, value, JSON_KEEP_INVALID, true);
}

bool jsonl_append_row(const struct columns *columns, struct buffer *out, struct error *err) {
    if (!check_cells(&columns->cells, err)) return false;
    if (columns->names.count > 0) {
        for (size_t i = 0; i < columns->names.count; i++) {
            append_member(i ? ',' : '{', columns->names.items[i], &columns->cells.items[i], out);
        }
        buffer_append_byte(out, '}');
    } else if (columns->has_key) {
        append_member('{', "key", &columns->key, out);
        append_member(',', "value", &columns->value, out);
        buffer_append_byte(out, '}');
    } else {
        json_append(out, &columns->value, JSON_KEEP_INVALID, true);
    }
    buffer_append_byte(out, '\n');
    return true;
}
