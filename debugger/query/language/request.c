#include "debugger/query/language/request.h"

#include "core/base/text.h"
#include "debugger/query/language/argument_uses.h"
#include "debugger/query/language/query_regex.h"

static bool read_argument(const char *text, enum column_type type, enum argument_use use,
                          struct value *value, struct error *err) {
    struct value number;
    bool is_number = value_read_number(slice_of_text(text), &number);
    switch (type) {
    case COLUMN_BOOLEAN:
        *value = value_boolean(strcmp(text, "true") == 0);
        return value->integer || strcmp(text, "false") == 0 || error_set(err, "give true or false");
    case COLUMN_INTEGER:
    case COLUMN_FLOAT:
        if (!is_number || !column_type_admits(type, number))
            return error_set(err, "give a %snumber", type == COLUMN_INTEGER ? "whole " : "");
        *value = number;
        return true;
    default:
        *value = is_number && use == ARGUMENT_UNKNOWN ? number : value_text(text);
        return use != ARGUMENT_PATTERN || query_regex_check(slice_of_text(text), err);
    }
}

bool request_read(const struct program *program, const struct relation *input, const char *front,
                  const struct text_list *arguments, struct value *row, struct error *err) {
    enum argument_use uses[PROGRAM_WIDTH_LIMIT];
    argument_uses_find(program, input, uses);
    size_t first_default = input->width - input->default_count;
    row[0] = value_text(front);
    for (size_t i = 1; i < input->width; i++) {
        const struct query_column *column = &input->columns[i];
        if (i <= arguments->count) {
            if (!read_argument(arguments->items[i - 1], column->type, uses[i], &row[i], err))
                return error_prefix(err, "%s: argument %zu (%s)", program->name, i, column->name);
        } else if (i >= first_default) {
            row[i] = input->defaults[i - first_default];
        } else {
            return error_set(err,
                             "%s: argument %zu (%s) is missing; give it after the query's name",
                             program->name, i, column->name);
        }
    }
    return true;
}

static bool check_one_shot(const struct program *program, struct error *err) {
    LIST_EACH (rule, &program->rules) {
        LIST_EACH (term, &(*rule)->body) {
            const struct relation *read = term->atom.relation;
            if (read && relation_is_deferred(read))
                return program_error(program, term->atom.position, err,
                                     "the rows that rules give %.60s can be read only in the next "
                                     "round; add --follow, or do not materialize it",
                                     read->name);
        }
    }
    return true;
}

bool request_check(const struct program *program, const struct text_list *arguments,
                   bool is_standing, struct error *err) {
    size_t most = 0;
    LIST_EACH (input, &program->relations) {
        if (!(*input)->is_input) continue;
        struct value row[PROGRAM_WIDTH_LIMIT];
        if (!request_read(program, *input, "", arguments, row, err)) return false;
        if ((*input)->width - 1 > most) most = (*input)->width - 1;
    }
    if (arguments->count > most)
        return error_set(err, "%s takes %s, not %zu; put quotes around one that has spaces",
                         program->name, text_counted(most, "argument").text, arguments->count);
    return is_standing || check_one_shot(program, err);
}
