#include "storage/output/csv.h"

#include "core/base/encoding/json.h"
#include "core/base/text.h"
#include "storage/output/formula.h"

static const char LINE_END[] = "\r\n";

void csv_writer_free(struct csv_writer *writer) {
    buffer_free(&writer->json);
}

/* Beyond what the RFC asks, quotes keep a reader from guessing another separator, trimming spaces
 * or dropping a byte-order mark. */
static bool needs_quotes(struct slice text) {
    static const bool IS_SPECIAL[256] = {
        [','] = true, ['"'] = true,  ['\r'] = true, ['\n'] = true,
        [';'] = true, ['\t'] = true, ['|'] = true,
    };
    if (text.size == 0 || text.data[0] == ' ' || text.data[text.size - 1] == ' ') return true;
    bool has_special = slice_starts_with(text, slice_of_text("\xef\xbb\xbf"));
    for (size_t i = 0; i < text.size; i++) has_special |= IS_SPECIAL[(uint8_t)text.data[i]];
    return has_special;
}

static void append_text(struct csv_writer *writer, struct slice text, struct buffer *out) {
    bool is_guarded = !writer->keeps_formulas && formula_is_in(text);
    writer->guarded_formulas += is_guarded;
    if (!is_guarded && !needs_quotes(text)) {
        buffer_append_slice(out, text);
        return;
    }
    char *next = buffer_reserve(out, 2 * text.size + strlen("\"'\""));
    *next++ = '"';
    if (is_guarded) *next++ = '\'';
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"') *next++ = '"';
        *next++ = text.data[i];
    }
    *next++ = '"';
    out->size = (size_t)(next - out->data);
}

static void append_cell(struct csv_writer *writer, const msgpack_object *cell, struct buffer *out) {
    switch (cell->type) {
    case MSGPACK_OBJECT_NIL: break;
    case MSGPACK_OBJECT_STR: append_text(writer, pack_string_of(cell), out); break;
    case MSGPACK_OBJECT_FLOAT64: text_append_float(out, cell->via.f64); break;
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP:
        writer->json.size = 0;
        json_append(&writer->json, cell, JSON_KEEP_INVALID, true);
        append_text(writer, buffer_slice(&writer->json), out);
        break;
    default: json_append(out, cell, JSON_KEEP_INVALID, true); break;
    }
}

void csv_append_header(struct csv_writer *writer, const struct text_list *names,
                       struct buffer *out) {
    LIST_EACH (name, names) {
        if (name != names->items) buffer_append_byte(out, ',');
        append_text(writer, slice_of_text(*name), out);
    }
    buffer_append_text(out, LINE_END);
}

void csv_append_row(struct csv_writer *writer, const struct cell_list *cells, struct buffer *out) {
    size_t start = out->size;
    LIST_EACH (cell, cells) {
        if (cell != cells->items) buffer_append_byte(out, ',');
        append_cell(writer, cell, out);
    }
    /* Readers pass over an empty line. */
    if (out->size == start) buffer_append_text(out, "\"\"");
    buffer_append_text(out, LINE_END);
}
