#include "debugger/query/adapters/fields.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "storage/csv/cells.h"
#include "storage/csv/values.h"

#include <strings.h>

enum { EXCERPT_BYTES = 60, HEX_DIGIT_LIMIT = 16 };

static const char *const TYPE_PHRASES[] = {[COLUMN_BOOLEAN] = "a bool",
                                           [COLUMN_INTEGER] = "an int",
                                           [COLUMN_FLOAT] = "a float",
                                           [COLUMN_STRING] = "a string"};

bool fields_find_typed(const struct fields *fields, const char *name, enum column_type type,
                       size_t *column, struct error *err) {
    *column = relation_find_column(fields->relation, slice_of_text(name));
    return *column == NO_COLUMN || fields->relation->columns[*column].type == type ||
           error_set(err, "the adapter fills the field '%s' with %s; declare it so, or rename it",
                     name, TYPE_PHRASES[type]);
}

bool fields_open(struct fields *fields, const struct relation *relation, struct error *err) {
    fields->relation = relation;
    if (!fields_find_typed(fields, "file", COLUMN_STRING, &fields->file_column, err) ||
        !fields_find_typed(fields, "line", COLUMN_INTEGER, &fields->line_column, err)) {
        return false;
    }
    fields->stamp_column = relation_find_column(relation, slice_of_text("ts"));
    fields->nullable_column =
        relation->builtin ? relation_find_column(relation, slice_of_text("level")) : NO_COLUMN;
    for (size_t column = 0; column < relation->width; column++) {
        fields->sources[column] = relation->columns[column].name;
        if (column != fields->file_column && column != fields->line_column)
            LIST_PUSH(&fields->filled, column);
    }
    return true;
}

void fields_close(struct fields *fields) {
    LIST_FREE(&fields->filled);
    arena_free(&fields->arena);
    arena_free(&fields->texts);
    buffer_free(&fields->scratch);
}

static bool find_filled(const struct fields *fields, struct slice name, size_t *column,
                        struct error *err) {
    *column = relation_find_column(fields->relation, name);
    return number_list_has(&fields->filled, *column) ||
           error_set(err, "%s has no field '%.*s' to fill; check its spelling",
                     fields->relation->name, (int)slice_at_most(name, EXCERPT_BYTES).size,
                     name.data);
}

bool fields_check_known(const struct fields *fields, const char *const *names, struct error *err) {
    struct text_list known = {(const char **)names, 0, 0};
    while (names[known.count]) known.count++;
    LIST_EACH (column, &fields->filled) {
        const char *name = fields->relation->columns[*column].name;
        if (fields->relation->builtin || text_list_has(&known, name)) continue;
        struct buffer list = {0};
        LIST_EACH (each, &known) buffer_format(&list, "%s, ", *each);
        error_format(err, "this adapter has no field '%s'; choose among %sfile and line", name,
                     buffer_text(&list));
        buffer_free(&list);
        return false;
    }
    return true;
}

bool fields_read_sources(struct fields *fields, const char *detail, struct error *err) {
    for (const char *pair = detail; pair && *pair;) {
        size_t size = strcspn(pair, ","), name_size = strcspn(pair, ",=");
        if (name_size == size) {
            return error_set(err,
                             "'%.*s' should pair a field with its name in the files, as in "
                             "\"ts=Time, text=Message\"",
                             (int)size, pair);
        }
        size_t column;
        if (!find_filled(fields, csv_trim((struct slice){pair, name_size}), &column, err))
            return false;
        struct slice source = slice_after((struct slice){pair, size}, name_size + 1);
        fields->sources[column] = arena_copy(&fields->arena, csv_trim(source)).data;
        pair += size + (pair[size] == ',');
    }
    return true;
}

bool fields_is_expected(const struct fields *fields, size_t column) {
    const struct relation *relation = fields->relation;
    return !relation->builtin ||
           strcmp(fields->sources[column], relation->columns[column].name) != 0;
}

struct value fields_missing(const struct fields *fields, size_t column) {
    bool is_text = fields->relation->columns[column].type == COLUMN_STRING;
    return is_text && column != fields->nullable_column ? value_text("") : value_null();
}

static bool says_nothing(struct slice text) {
    static const char *const WORDS[] = {"-", "?", "null", "none", "NA", "N/A", "#N/A", "NaN"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (text.size == strlen(WORDS[i]) && strncasecmp(text.data, WORDS[i], text.size) == 0)
            return true;
    }
    return text.size == 0;
}

/* In 1,234 a comma may group thousands, and so may a point where cells end in semicolons. */
static bool read_float(const struct fields *fields, struct slice text, double *number) {
    struct number_style point = {.decimal_mark = '.',
                                 .point_is_in_doubt = fields->separator == ';'};
    struct number_style comma = {.decimal_mark = ',', .point_is_in_doubt = true};
    return !cell_read_number(text, &point, number) ||
           (fields->separator && !cell_read_number(text, &comma, number));
}

static bool read_hex(struct slice text, int64_t *number) {
    if (!slice_starts_with(text, slice_of_text("0x"))) return false;
    struct slice digits = slice_after(text, strlen("0x"));
    if (digits.size == 0 || digits.size > HEX_DIGIT_LIMIT) return false;
    char copy[HEX_DIGIT_LIMIT + 1] = {0};
    memcpy(copy, digits.data, digits.size);
    uint64_t bits = strtoull(copy, NULL, 16);
    *number = (int64_t)bits;
    return strspn(copy, "0123456789abcdefABCDEF") == digits.size && bits <= INT64_MAX;
}

static bool read_integer(struct fields *fields, size_t column, struct slice text, int64_t *number) {
    static const struct number_style PLAIN = {.decimal_mark = '.'};
    bool is_stamp = column == fields->stamp_column;
    if (!cell_read_integer(text, &PLAIN, number)) {
        if (is_stamp) *number = stamp_of_count(*number);
        return true;
    }
    double count;
    /* A small one counts from something else, such as a boot or a spreadsheet's first day. */
    if (is_stamp && read_float(fields, text, &count))
        return count >= STAMP_FIRST_SECONDS && stamp_of_fraction(count, number);
    return read_hex(text, number) || stamp_read(&fields->stamps, text, number);
}

static bool fail_to_fit(struct fields *fields, size_t column, struct slice text,
                        struct error *err) {
    const struct query_column *field = &fields->relation->columns[column];
    fields->scratch.size = 0;
    text_append_excerpt(&fields->scratch, text, EXCERPT_BYTES);
    if (field->type == COLUMN_INTEGER && stamp_has_doubtful_order(text)) {
        return error_set(err,
                         "a date like '%s' may have the day or the month first; declare '%s' a "
                         "string, and read it with f_strptime",
                         buffer_text(&fields->scratch), field->name);
    }
    return error_set(
        err, "'%s' is not clearly %s, as '%s' must be; correct it, or declare a string",
        buffer_text(&fields->scratch),
        column == fields->stamp_column ? "a time" : TYPE_PHRASES[field->type], field->name);
}

bool fields_set_text(struct fields *fields, struct value *row, size_t column, struct slice text,
                     struct error *err) {
    enum column_type type = fields->relation->columns[column].type;
    if (type == COLUMN_STRING) {
        row[column] = text.size > 0 ? value_string(text) : fields_missing(fields, column);
        return true;
    }
    if (text.size > 0) text = csv_trim(text);
    int64_t integer;
    double real;
    bool truth;
    if (type == COLUMN_INTEGER && text.size > 0 && read_integer(fields, column, text, &integer)) {
        row[column] = value_integer(integer);
    } else if (type == COLUMN_FLOAT && text.size > 0 && read_float(fields, text, &real)) {
        row[column] = value_float(real);
    } else if (type == COLUMN_BOOLEAN && !cell_read_boolean(text, &truth)) {
        row[column] = value_boolean(truth);
    } else {
        row[column] = value_null();
        return says_nothing(text) || fail_to_fit(fields, column, text, err);
    }
    return true;
}

static bool fits_as_it_is(const struct fields *fields, size_t column, struct value *given) {
    enum column_type type = fields->relation->columns[column].type;
    if (type == COLUMN_BOOLEAN) return given->kind == VALUE_BOOLEAN;
    if (type == COLUMN_STRING || !value_is_number(*given)) return false;
    if (type == COLUMN_FLOAT) {
        *given = value_float(value_as_double(*given));
        return true;
    }
    if (given->kind == VALUE_INTEGER && column == fields->stamp_column)
        given->integer = stamp_of_count(given->integer);
    return given->kind == VALUE_INTEGER;
}

bool fields_set(struct fields *fields, struct value *row, size_t column, struct value given,
                struct error *err) {
    if (given.kind == VALUE_STRING)
        return fields_set_text(fields, row, column, value_bytes(given), err);
    if (given.kind == VALUE_NULL) {
        row[column] = fields_missing(fields, column);
        return true;
    }
    if (fits_as_it_is(fields, column, &given)) {
        row[column] = given;
        return true;
    }
    fields->scratch.size = 0;
    value_append_text(&fields->scratch, given);
    return fields_set_text(fields, row, column,
                           arena_copy(&fields->texts, buffer_slice(&fields->scratch)), err);
}
