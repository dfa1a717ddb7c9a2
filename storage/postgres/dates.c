#include "storage/postgres/dates.h"

#include "storage/postgres/table.h"

#include <ctype.h>
#include <strings.h>

#define MARKS "/-. _\\"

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

static bool take_any(struct slice text, size_t *at, const char *marks) {
    size_t start = *at;
    while (is_among(text, *at, marks)) ++*at;
    return *at > start;
}

static bool take_month(struct slice text, size_t *at) {
    static const char MONTHS[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    if (text.size - *at < strlen("jan") || !isalpha((unsigned char)text.data[*at])) return false;
    for (const char *month = MONTHS; *month; month += strlen("jan")) {
        if (strncasecmp(text.data + *at, month, strlen("jan")) != 0) continue;
        while (*at < text.size && isalpha((unsigned char)text.data[*at])) ++*at;
        return true;
    }
    return false;
}

/* One of one or two digits, with any marks before it, that is no hour. */
static bool take_short_number(struct slice text, size_t *at, const char *marks) {
    take_any(text, at, marks);
    size_t digits = take_digits(text, at);
    return digits > 0 && digits <= 2 && !is_among(text, *at, ":");
}

/* After a number of one or two digits. A month's name leaves a doubt only beside a short year, as
 * in 03-Feb-24. What goes on with a point and a digit is an address. */
static bool take_rest_of_date(struct slice text, size_t *at) {
    take_any(text, at, MARKS);
    if (take_month(text, at)) return take_short_number(text, at, MARKS ",");
    if (!take_short_number(text, at, "") || !take_any(text, at, MARKS)) return false;
    size_t last = take_digits(text, at);
    return last > 0 && last <= 4 && !(is_among(text, *at, ".") && is_digit(text, *at + 1));
}

/* A year in full settles the order of the two parts that follow it, so they are taken too. */
static void take_month_and_day(struct slice text, size_t *at) {
    size_t end = *at;
    if (!take_any(text, &end, MARKS)) return;
    if ((take_month(text, &end) || take_short_number(text, &end, "")) &&
        take_short_number(text, &end, MARKS))
        *at = end;
}

/* Moves past the word, number or mark at `*at`, or past the ambiguous date that begins there. */
static bool take_part(struct slice text, size_t *at) {
    bool is_tail = *at > 0 && is_among(text, *at - 1, "/-+.:");
    bool is_month = take_month(text, at);
    size_t digits = is_month ? 0 : take_digits(text, at), end = *at;
    bool is_ambiguous =
        is_month ? take_short_number(text, &end, MARKS) && take_short_number(text, &end, MARKS ",")
                 : digits > 0 && digits <= 2 && !is_tail && take_rest_of_date(text, &end);
    if (is_ambiguous) *at = end;
    if (digits == 4 && !is_tail) take_month_and_day(text, at);
    if (digits == 0 && !is_month) ++*at;
    return is_ambiguous;
}

struct slice dates_find_ambiguous(struct slice text) {
    for (size_t at = 0; at < text.size;) {
        size_t start = at;
        if (take_part(text, &at)) return (struct slice){text.data + start, at - start};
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
