/* A JSON object on each line, whose members are found by name. */
#include "core/base/encoding/json/flaw.h"
#include "core/base/encoding/json/tape.h"
#include "core/base/memory.h"
#include "debugger/query/adapters/decoder.h"
#include "storage/csv/rows.h"

#include <strings.h>

struct jsonl_decoder {
    struct decoder decoder;
    struct tape tape;
    struct buffer quoted;

    /* In the current file. */
    bool has_objects;
    bool was_found[PROGRAM_WIDTH_LIMIT];
};

/* The key that is `name`, or failing that one that differs in ASCII case. NULL if there is none. */
static const uint64_t *find_member(const struct tape *tape, const uint64_t *object,
                                   struct slice name) {
    const uint64_t *alike = NULL;
    for (const uint64_t *word = object + 1; tape_kind_of(word) != TAPE_OBJECT_END;
         word = tape_skip(tape, word + 1)) {
        struct slice key = tape_string(tape, word);
        if (key.size != name.size) continue;
        if (slice_equal(key, name)) return word + 1;
        if (strncasecmp(key.data, name.data, name.size) == 0) alike = word + 1;
    }
    return alike;
}

/* "http.status" is a key, or else a path. */
static const uint64_t *find_value(const struct tape *tape, const char *path) {
    for (const uint64_t *word = tape_root(tape); word && tape_kind_of(word) == TAPE_OBJECT;) {
        const uint64_t *whole = find_member(tape, word, slice_of_text(path));
        const char *dot = whole ? NULL : strchr(path, '.');
        if (!dot) return whole;
        word = find_member(tape, word, (struct slice){path, (size_t)(dot - path)});
        path = dot + 1;
    }
    return NULL;
}

static bool read_scalar(struct jsonl_decoder *self, const uint64_t *word, struct value *value) {
    switch (tape_kind_of(word)) {
    case TAPE_STRING: *value = value_string(tape_string(&self->tape, word)); return true;
    case TAPE_INTEGER: *value = value_integer((int64_t)tape_integer(word)); return true;
    case TAPE_FLOAT: *value = value_float(tape_float(word)); return true;
    case TAPE_TRUE:
    case TAPE_FALSE: *value = value_boolean(tape_kind_of(word) == TAPE_TRUE); return true;
    case TAPE_UNSIGNED:
        *value = value_text(
            arena_format(&self->decoder.fields.texts, "%ju", (uintmax_t)tape_integer(word)));
        return true;
    default: return tape_kind_of(word) == TAPE_NULL;
    }
}

static bool fill(struct jsonl_decoder *self, size_t column, struct value *row, struct error *err) {
    struct fields *fields = &self->decoder.fields;
    const char *source = fields->sources[column];
    const uint64_t *word = find_value(&self->tape, source);
    struct value value = value_null();
    self->was_found[column] |= word != NULL;
    if (word && !read_scalar(self, word, &value)) {
        return error_set(err,
                         "'%s' holds several values; name one after the glob, as in \"%s=%s.id\"",
                         source, fields->relation->columns[column].name, source);
    }
    return fields_set(fields, row, column, value, err);
}

static bool parse(struct jsonl_decoder *self, struct slice text, struct error *err) {
    if (tape_parse(&self->tape, text.data, text.size)) return true;
    self->quoted.size = 0;
    return json_quote_big_integers(text, &self->quoted, err) &&
           (tape_parse(&self->tape, self->quoted.data, self->quoted.size) ||
            json_explain_flaw(text, err));
}

static enum decoded decode(struct decoder *decoder, struct slice text, struct value *row,
                           struct error *err) {
    struct jsonl_decoder *self = (struct jsonl_decoder *)decoder;
    if (csv_row_is_blank(text, ' ')) return DECODED_NOTHING;
    if (!parse(self, text, err)) return DECODED_BAD;
    if (tape_kind_of(tape_root(&self->tape)) != TAPE_OBJECT) {
        error_format(err, "the line is JSON, but not an object");
        return DECODED_BAD;
    }
    self->has_objects = true;
    LIST_EACH (column, &decoder->fields.filled) {
        if (!fill(self, *column, row, err)) return DECODED_BAD;
    }
    return DECODED_ROW;
}

/* One round of a standing query sees too little of a file to tell that a key is misspelt. */
static void end_file(struct decoder *decoder, struct log_file *file) {
    struct jsonl_decoder *self = (struct jsonl_decoder *)decoder;
    LIST_EACH (column, &decoder->fields.filled) {
        bool is_missed =
            self->has_objects && !self->was_found[*column] && decoder->is_needed[*column];
        if (is_missed && !file->remark && file->seen_offset == 0 &&
            fields_is_expected(&decoder->fields, *column)) {
            file->remark = memory_format("no line has the key '%s', so that field is empty",
                                         decoder->fields.sources[*column]);
        }
        self->was_found[*column] = false;
    }
    self->has_objects = false;
}

static void release(struct decoder *decoder) {
    struct jsonl_decoder *self = (struct jsonl_decoder *)decoder;
    tape_free(&self->tape);
    buffer_free(&self->quoted);
}

static bool open_jsonl(struct decoder *decoder, const char *detail, struct error *err) {
    decoder->decode = decode;
    decoder->end_file = end_file;
    decoder->release = release;
    return fields_read_sources(&decoder->fields, detail, err);
}

const struct adapter_kind JSONL_ADAPTER = {.name = "jsonl",
                                           .input = INPUT_JSONL,
                                           .detail = "the fields' keys",
                                           .decoder_bytes = sizeof(struct jsonl_decoder),
                                           .open = open_jsonl};
