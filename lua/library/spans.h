/* darn.span(): times calls by name. A job can make one for each record, so all are totalled and
 * only a few are kept. The job never sees a time, and so stays deterministic. */
#pragma once

#include "core/model/span.h"

#include <lua.h>

enum { SPAN_NAME_LIMIT = 100, SPAN_NAME_LIMIT_BYTES = 200, SPAN_EXAMPLE_LIMIT = 10 };

/* Zeroed spans are empty and ready. */
struct spans {
    struct arena arena;
    struct span_total_list totals;
};

/* darn.span(name, function, ...) */
int spans_call(lua_State *L);

struct host;
/* Appends copies, in `arena`. */
void spans_report(const struct host *host, struct arena *arena, struct span_total_list *out);
