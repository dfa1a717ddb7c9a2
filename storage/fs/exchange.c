#include "storage/fs/exchange.h"

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "storage/fs/access.h"
#include "storage/http/batch.h"

enum {
    CONCURRENCY = 32,
    RETRIES = 4,
    PATIENCE_MS = 20000,
    SLOWEST_BYTES_PER_MS = 100,
    ANSWER_LIMIT_BYTES = 32 << 20, /* For a listing or a complaint. */
    WORDS_LIMIT_BYTES = 400,
};

static bool has_met_outage;

void exchange_note_outage(void) {
    has_met_outage = true;
}

bool exchange_take_outage(void) {
    bool has_met = has_met_outage;
    has_met_outage = false;
    return has_met;
}

struct http_request exchange_request(const char *method, const char *url, size_t bytes,
                                     struct arena *arena) {
    struct http_request request = {.method = method,
                                   .url = url,
                                   .timeout_ms = PATIENCE_MS + bytes / SLOWEST_BYTES_PER_MS,
                                   .max_bytes = ANSWER_LIMIT_BYTES + bytes,
                                   .retries = RETRIES,
                                   .is_idempotent = true,
                                   .accepts_errors = true,
                                   .is_for_storage = true};
    static const uint64_t REDIRECTS[] = {301, 302, 303, 307, 308};
    for (size_t i = 0; i < COUNT_OF(REDIRECTS); i++) {
        LIST_PUSH_IN(arena, &request.accepted, REDIRECTS[i]);
    }
    if (!http_request_only_reads(&request)) {
        LIST_PUSH_IN(arena, &request.headers,
                     (struct http_header){"Content-Type", "application/octet-stream"});
    }
    return request;
}

struct exchange exchange_about(const char *name, struct http_request request, struct buffer *out,
                               struct arena *arena) {
    const char *verb = http_request_only_reads(&request) ? "read" : "write to";
    return (struct exchange){
        .subject = arena_format(arena, "cannot %s %s", verb, name), .request = request, .out = out};
}

bool exchange_fail(const struct exchange *exchange, struct slice words, const char *advice,
                   struct error *err) {
    if (exchange->status >= 500 || exchange->status == 429) exchange_note_outage();
    struct arena scratch = {0};
    struct buffer shown = {0};
    text_append_excerpt(&shown, secrets_mask(access_secrets(), words, &scratch), WORDS_LIMIT_BYTES);
    if (shown.size > 0 && shown.data[shown.size - 1] == '.') shown.size--;
    if (shown.size == 0) buffer_format(&shown, "the server answered %u", exchange->status);
    error_format(err, "%s: %s%s%s", exchange->subject, buffer_text(&shown), *advice ? "; " : "",
                 advice);
    buffer_free(&shown);
    arena_free(&scratch);
    return false;
}

static bool await_answer(struct http_batch *batch, struct exchange *exchange, struct arena *arena,
                         struct error *err) {
    const struct http_outcome *outcome;
    while (!(outcome = http_batch_next(batch))) {
        if (interrupt_is_requested()) return error_set(err, "interrupted");
    }
    exchange->status = outcome->status;
    if (outcome->failure == HTTP_UNFIT) {
        return exchange_fail(exchange, slice_of_text("the request or its answer is malformed"),
                             "check the server's address", err);
    }
    if (outcome->failure == HTTP_UNSERVED) {
        exchange_note_outage();
        return exchange_fail(exchange, outcome->body, "", err);
    }
    bool is_data = exchange->out && exchange_succeeded(exchange);
    if (is_data) buffer_append_slice(exchange->out, outcome->body);
    exchange->headers = arena_copy(arena, outcome->headers);
    exchange->body = arena_copy(arena, is_data ? (struct slice){0} : outcome->body);
    return true;
}

bool exchange_all(const struct exchange_list *exchanges, struct arena *arena, struct error *err) {
    size_t count = exchanges->count;
    if (count == 0) return true;
    struct http_request *requests = arena_zeroed(arena, count, sizeof *requests);
    for (size_t i = 0; i < count; i++) requests[i] = exchanges->items[i]->request;
    struct http_batch *batch = http_batch_open(requests, count, CONCURRENCY, err);
    bool ok = batch != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = await_answer(batch, exchanges->items[i], arena, err);
    http_batch_close(batch);
    return ok;
}

const char *exchange_header(const struct exchange *exchange, const char *name,
                            struct arena *arena) {
    size_t size = strlen(name);
    for (struct slice rest = exchange->headers; rest.size > 0;) {
        struct slice line = slice_take_line(&rest);
        if (line.size > size && line.data[size] == ':' && memcmp(line.data, name, size) == 0) {
            return arena_copy(arena, slice_after(line, size + 1)).data;
        }
    }
    return "";
}
