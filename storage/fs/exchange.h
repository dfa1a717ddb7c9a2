/* Requests to a storage service, sent side by side and waited for. */
#pragma once

#include "storage/http/request.h"

struct exchange {
    const char *subject; /* Begins its errors, as in "cannot read s3://a/b". */
    struct http_request request;
    struct buffer *out; /* Unless NULL, it takes the body of a 2xx answer. */

    uint32_t status;
    struct slice headers, body; /* Each is followed by a NUL. */
};

DEFINE_LIST(exchange_list, struct exchange *);

/* A request that is safe to repeat, and takes any status for an answer. `bytes` is what it sends or
 * expects, and gives it more time. */
struct http_request exchange_request(const char *method, const char *url, size_t bytes,
                                     struct arena *arena);

/* One whose errors call the file `name`. */
struct exchange exchange_about(const char *name, struct http_request request, struct buffer *out,
                               struct arena *arena);

/* Fails unless each gets an answer, which belongs to `arena`. */
bool exchange_all(const struct exchange_list *exchanges, struct arena *arena, struct error *err);

static inline bool exchange_succeeded(const struct exchange *exchange) {
    return exchange->status / 100 == 2;
}

/* "" if the answer lacks it. `name` is in lower case. */
const char *exchange_header(const struct exchange *exchange, const char *name, struct arena *arena);

/* Fails in the server's `words`, made safe to show, and then `advice`, which may be "". */
bool exchange_fail(const struct exchange *exchange, struct slice words, const char *advice,
                   struct error *err);

/* Notes a failure that no other file would escape, such as a refused key. */
void exchange_note_outage(void);
/* Whether this process has met one, or a server that does not serve, since it last asked. */
bool exchange_take_outage(void);
