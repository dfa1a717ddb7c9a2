/* The server reads a date such as 03/02/2024 by its setting DateStyle, which knows nothing of where
 * the data came from. So none is sent where the server would take it for a date. */
#pragma once

#include "storage/postgres/connection.h"

/* The first date in `text` whose parts could be in another order, or nothing. 25/03/2024 is one
 * too, or a column would fail on only some of its days. */
struct slice dates_find_ambiguous(struct slice text);

/* Says what is wrong with such a date, and returns false. */
bool dates_refuse(struct slice date, struct error *err);

/* Fails if one of the statement's parameters holds such a date and has a type that reads dates. It
 * runs nothing, and asks the server only if one holds any. */
bool dates_check_parameters(struct postgres *connection, const char *sql,
                            const struct text_list *parameters, struct error *err);
