#include "storage/side/key_reader.h"

#include "core/base/encoding/json/flaw.h"
#include "core/base/encoding/json/tape.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "storage/csv/headings.h"
#include "storage/csv/values.h"
#include "storage/side/numeral.h"

#include <inttypes.h>

static bool find_column(struct key_reader *reader, struct error *err) {
    const struct side_file *file = reader->file;
    const struct text_list *headings = &reader->content->headings;
    if (!headings_find(headings, file->key, &reader->column))
        return headings_fail_to_find(headings, file->key, file->name, err);
    LIST_EACH (column, &file->input.columns) {
        size_t index;
        if (headings_find(headings, column->name, &index) && index == reader->column)
            reader->type = column->type;
    }
    if (reader->type == CELL_STRING || reader->type == CELL_INTEGER || reader->type == CELL_NUMBER)
        return true;
    return error_set(err, "the key of %s must be text or a number; declare '%s' as \"string\"",
                     file->name, file->key);
}

bool key_reader_open(struct key_reader *reader, const struct side_file *file,
                     const struct input_file *content, struct error *err) {
    *reader = (struct key_reader){.file = file, .content = content, .type = CELL_STRING};
    if (content->kind != INPUT_CSV) return true;
    if (content->headings.count == 0)
        return error_set(err, "%s is empty; give it a header at least", file->name);
    if (!find_column(reader, err)) return false;
    reader->cut = csv_cutter_for(content->header, (char)content->separator);
    reader->cells = memory_resize(NULL, content->headings.count, sizeof *reader->cells);
    return true;
}

void key_reader_close(struct key_reader *reader) {
    free(reader->cells);
    tape_free(&reader->tape);
    buffer_free(&reader->key);
}

/* The file may spell numbers in its own way, as in 1.234,5. */
static bool read_typed_cell(struct key_reader *reader, struct slice text, struct error *err) {
    struct number_style style =
        number_style_of(&reader->file->input.csv, (char)reader->content->separator);
    int64_t integer;
    double real;
    const char *flaw = cell_read_integer(text, &style, &integer);
    if (!flaw) {
        text_append_integer(&reader->key, integer);
    } else if (reader->type == CELL_NUMBER && !(flaw = cell_read_number(text, &style, &real))) {
        numeral_append_float(&reader->key, real);
    } else {
        text_append_excerpt(&reader->key, text, 60);
        return error_set(err, "the key is '%s', which %s", buffer_text(&reader->key), flaw);
    }
    return true;
}

static bool read_cell(struct key_reader *reader, struct slice row, struct error *err) {
    const struct input_file *content = reader->content;
    size_t count;
    enum csv_flaw flaw =
        reader->cut(row, (char)content->separator, reader->cells, content->headings.count, &count);
    if (flaw != CSV_SOUND) return error_set(err, "cell %zu %s", count, csv_flaw_text(flaw));
    if (count != content->headings.count) {
        return error_set(err, "the row has %s, but the file has %s; correct it",
                         text_counted(count, "cell").text,
                         text_counted(content->headings.count, "column").text);
    }
    const struct csv_cell *cell = &reader->cells[reader->column];
    if (reader->type != CELL_STRING) return read_typed_cell(reader, csv_trim(cell->text), err);
    if (cell->has_doubled_quotes) {
        reader->key.size = csv_undouble(cell->text, buffer_reserve(&reader->key, cell->text.size));
    } else {
        buffer_append_slice(&reader->key, cell->text);
    }
    return true;
}

/* Of two with one name the last counts, as it does in Lua. */
static const uint64_t *find_member(const struct tape *tape, struct slice name) {
    const uint64_t *found = NULL;
    const uint64_t *word = tape_root(tape);
    if (tape_kind_of(word) != TAPE_OBJECT) return NULL;
    for (word++; tape_kind_of(word) != TAPE_OBJECT_END; word = tape_skip(tape, word + 1)) {
        if (slice_equal(tape_string(tape, word), name)) found = word + 1;
    }
    return found;
}

static bool read_member(struct key_reader *reader, struct slice row, struct error *err) {
    struct buffer *key = &reader->key;
    if (!tape_parse(&reader->tape, row.data, row.size)) return json_explain_flaw(row, err);
    const uint64_t *word = find_member(&reader->tape, slice_of_text(reader->file->key));
    switch (word ? tape_kind_of(word) : TAPE_NULL) {
    case TAPE_STRING: buffer_append_slice(key, tape_string(&reader->tape, word)); return true;
    case TAPE_INTEGER: text_append_integer(key, (int64_t)tape_integer(word)); return true;
    case TAPE_UNSIGNED: buffer_format(key, "%" PRIu64, tape_integer(word)); return true;
    case TAPE_FLOAT: numeral_append_float(key, tape_float(word)); return true;
    default:
        return error_set(err,
                         "the row has no string or number as its member '%s'; give it one, or "
                         "name another key",
                         reader->file->key);
    }
}

bool key_reader_read(struct key_reader *reader, struct slice row, struct slice *key,
                     struct error *err) {
    reader->key.size = 0;
    bool ok = (reader->cells ? read_cell : read_member)(reader, row, err);
    *key = buffer_slice(&reader->key);
    return ok;
}
