#include "storage/postgres/dates.h"

#include "storage/postgres/table.h"

#include <ctype.h>

static bool is_digit(struct slice text, size_t at) {
    return at < text.size && (unsigned)(text.data[at] - '0') <= 9;
}

static bool is_among(struct slice text, size_t at, const char *marks) {
    return at < text.size && text.data[at] && strchr(marks, text.data[at]);
}

static size_t take_digits(struct slice text, size_t *at) {
    size_t start = *at;
    while (is_digit(text, *at)) ++*at;
    return *at - start;
}

static bool take_mark(struct slice text, size_t *at) {
    size_t start = *at;
    while (is_among(text, *at, "/-. ")) ++*at;
    return *at > start;
}

/* After a number of one or two digits. A month's name leaves a doubt only beside a short year, as
 * in 03-Feb-24. What goes on with a point or a colon is an address or a time. */
static bool take_rest_of_date(struct slice text, size_t *at) {
    if (!take_mark(text, at)) return false;
    size_t start = *at;
    while (*at < text.size && isalpha((unsigned char)text.data[*at])) ++*at;
    bool has_name = *at > start;
    size_t middle = has_name ? 0 : take_digits(text, at);
    if (has_name ? *at - start < strlen("Feb") : middle == 0 || middle > 2) return false;
    size_t last = take_mark(text, at) ? take_digits(text, at) : 0;
    if (has_name) return last > 0 && last <= 2 && !is_among(text, *at, ":");
    return last > 0 && last <= 4 && !(is_among(text, *at, ".") && is_digit(text, *at + 1));
}

struct slice dates_find_ambiguous(struct slice text) {
    for (size_t at = 0; at < text.size; at++) {
        if (!is_digit(text, at)) continue;
        size_t start = at;
        if (take_digits(text, &at) > 2 || (start > 0 && is_among(text, start - 1, "/-+.:")))
            continue;
        size_t end = at;
        if (take_rest_of_date(text, &end)) return (struct slice){text.data + start, end - start};
    }
    return (struct slice){0};
}

bool dates_refuse(struct slice date, struct error *err) {
    return error_set(err,
                     "the date '%.*s' is ambiguous, as its parts may be in another order; give its "
                     "format, as in darn.time.format(darn.time.parse(text, \"%%d/%%m/%%Y\"), "
                     "\"%%F\"), or in darn.csv as \"date %%d/%%m/%%Y\"",
                     (int)slice_at_most(date, 40).size, date.data);
}

bool dates_check_parameters(struct postgres *connection, const char *sql,
                            const struct text_list *parameters, struct error *err) {
    PGresult *description = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < parameters->count; i++) {
        struct slice date = dates_find_ambiguous(slice_of_text(parameters->items[i] ?: ""));
        if (date.size == 0) continue;
        if (!description && !(description = postgres_describe(connection, sql, err))) return false;
        enum cell_form form;
        ok = table_form_of_type(connection, libpq.PQparamtype(description, (int)i), &form, err);
        if (!ok || form != FORM_DATE) continue;
        connection->failure = (struct postgres_failure){0};
        ok = dates_refuse(date, err);
    }
    if (description) libpq.PQclear(description);
    return ok;
}
