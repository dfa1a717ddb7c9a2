/* Rows of CSV, whose columns are found by name or, in files without a header, by number. */
#include "core/base/memory.h"
#include "core/base/text.h"
#include "debugger/query/adapters/decoder.h"
#include "storage/csv/cells.h"
#include "storage/csv/headings.h"
#include "storage/csv/rows.h"

struct csv_decoder {
    struct decoder decoder;
    bool lacks_header;

    const struct input_file *file;
    csv_cutter *cut;
    struct csv_cell *cells;             /* Room for one row. */
    size_t places[PROGRAM_WIDTH_LIMIT]; /* Each column's cell, or NO_COLUMN. */
};

/* From 1, or 0 for a name. */
static size_t number_of(const char *source) {
    return source[strspn(source, "0123456789")] ? 0 : strtoul(source, NULL, 10);
}

static size_t find_place(const struct csv_decoder *self, const char *source) {
    const struct text_list *headings = &self->file->headings;
    size_t place = number_of(source) - 1;
    bool is_found =
        self->lacks_header ? place < headings->count : headings_find(headings, source, &place);
    return is_found ? place : NO_COLUMN;
}

static enum decoded begin_file(struct decoder *decoder, struct log_file *file, struct error *err) {
    struct csv_decoder *self = (struct csv_decoder *)decoder;
    const struct input_file *input = self->file = &file->input;
    if (input->headings.count == 0) return DECODED_NOTHING;
    decoder->fields.separator = (char)input->separator;
    self->cut = csv_cutter_for(input->header, (char)input->separator);
    self->cells = memory_resize(self->cells, input->headings.count, sizeof *self->cells);
    bool has_any = decoder->fields.filled.count == 0;
    LIST_EACH (column, &decoder->fields.filled) {
        const char *source = decoder->fields.sources[*column];
        self->places[*column] = find_place(self, source);
        has_any |= self->places[*column] != NO_COLUMN;
        bool is_missed = self->places[*column] == NO_COLUMN && decoder->is_needed[*column];
        if (is_missed && !file->remark && fields_is_expected(&decoder->fields, *column))
            file->remark = memory_format("it has no column '%s', so that field is empty", source);
    }
    if (has_any) return DECODED_ROW;
    error_format(err,
                 "no column is named after a field of %s; pair them after the glob, as in "
                 "\"ts=Time\", or as in \"ts=1\" if there is no header",
                 decoder->fields.relation->name);
    return DECODED_BAD;
}

static bool cut(struct csv_decoder *self, struct slice text, struct error *err) {
    size_t count, width = self->file->headings.count;
    enum csv_flaw flaw = self->cut(text, (char)self->file->separator, self->cells, width, &count);
    if (flaw != CSV_SOUND) return error_set(err, "cell %zu %s", count, csv_flaw_text(flaw));
    return count == width ||
           error_set(err, "the row has %s, but the file has %s", text_counted(count, "cell").text,
                     text_counted(width, "column").text);
}

static struct slice text_of(struct csv_decoder *self, size_t place) {
    if (place == NO_COLUMN) return (struct slice){0};
    const struct csv_cell *cell = &self->cells[place];
    if (!cell->has_doubled_quotes) return cell->text;
    char *room = arena_allocate(&self->decoder.fields.texts, cell->text.size);
    return (struct slice){room, csv_undouble(cell->text, room)};
}

static enum decoded decode(struct decoder *decoder, struct slice text, struct value *row,
                           struct error *err) {
    struct csv_decoder *self = (struct csv_decoder *)decoder;
    /* A program that appends to its file may write the header again each time it starts. */
    bool is_header = self->file->headings.count > 1 && slice_equal(text, self->file->header);
    if (is_header || csv_row_is_blank(text, (char)self->file->separator)) return DECODED_NOTHING;
    if (!cut(self, text, err)) return DECODED_BAD;
    LIST_EACH (column, &decoder->fields.filled) {
        struct slice cell = text_of(self, self->places[*column]);
        if (!fields_set_text(&decoder->fields, row, *column, cell, err)) return DECODED_BAD;
    }
    return DECODED_ROW;
}

static void release(struct decoder *decoder) {
    free(((struct csv_decoder *)decoder)->cells);
}

static bool open_csv(struct decoder *decoder, const char *detail, struct error *err) {
    struct csv_decoder *self = (struct csv_decoder *)decoder;
    decoder->begin_file = begin_file;
    decoder->decode = decode;
    decoder->release = release;
    if (!fields_read_sources(&decoder->fields, detail, err)) return false;
    LIST_EACH (column, &decoder->fields.filled)
        self->lacks_header |= number_of(decoder->fields.sources[*column]) > 0;
    return true;
}

/* The names let the survey tell the header from a title above it. */
static void shape(const struct decoder *decoder, struct arena *arena, struct input_shape *input) {
    const struct csv_decoder *self = (const struct csv_decoder *)decoder;
    input->csv.lacks_header = self->lacks_header;
    if (self->lacks_header) return;
    LIST_EACH (column, &decoder->fields.filled) {
        LIST_PUSH_IN(arena, &input->columns,
                     (struct input_column){
                         .name = arena_copy_text(arena, decoder->fields.sources[*column])});
    }
}

const struct adapter_kind CSV_ADAPTER = {.name = "csv",
                                         .input = INPUT_CSV,
                                         .framing = FRAMING_CSV_ROWS,
                                         .detail = "the fields' columns",
                                         .decoder_bytes = sizeof(struct csv_decoder),
                                         .open = open_csv,
                                         .shape = shape};
