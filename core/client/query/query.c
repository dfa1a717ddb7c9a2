#include "core/client/query/query.h"

#include "core/base/memory.h"
#include "core/client/query/nodes.h"
#include "core/node/service.h"
#include "debugger/query/adapters/adapters.h"
#include "debugger/query/language/request.h"
#include "debugger/query/ready.h"

struct query {
    struct session *session;
    struct program *program;
    struct directory *directory;
    struct front *front;
};

static bool find_text(const struct query_request *request, struct query_order *order,
                      struct error *err) {
    if (request->text.data) return true;
    const struct ready_query *ready = ready_find(request->source);
    if (!ready) return error_set(err, "there is no ready query called '%s'", request->source);
    order->text = slice_of_text(ready->text);
    return true;
}

static bool start(struct query *query, const struct query_request *request) {
    struct error *err = &query->session->err;
    struct query_order order = {request->source, request->text, request->arguments,
                                request->row_limit, request->is_standing};
    if (!find_text(request, &order, err)) return false;
    query->program = program_parse(order.name, order.text, err);
    if (!query->program || !adapters_check(query->program, err) ||
        !request_check(query->program, &order.arguments, order.is_standing, err)) {
        return false;
    }
    query->directory = nodes_open(query->session, request->on, &request->logs);
    if (!query->directory) return false;
    service_allow_descriptors();
    struct front_plan plan = {
        .program = query->program,
        .order = order,
        .directory = query->directory,
        .is_clock_pinned = request->is_clock_pinned,
        .now_ms = request->now_ms,
        .timeout_ms = request->timeout_ms ?: FRONT_DEFAULT_TIMEOUT_MS,
        .silence_ms = request->silence_ms ?: FRONT_DEFAULT_SILENCE_MS,
    };
    query->front = front_open(&plan, err);
    return query->front || session_fail(query->session);
}

struct query *query_open(struct session *session, const struct query_request *request) {
    struct query *query = memory_zeroed(1, sizeof *query);
    query->session = session;
    if (start(query, request)) return query;
    query_close(query);
    return NULL;
}

void query_close(struct query *query) {
    if (!query) return;
    front_close(query->front);
    nodes_close(query->directory);
    program_free(query->program);
    free(query);
}

const struct program *query_program(const struct query *query) {
    return query->program;
}

enum query_outcome query_next(struct query *query, struct answer *answer) {
    enum front_outcome outcome = front_next(query->front, answer, &query->session->err);
    if (outcome == FRONT_ANSWERED) return QUERY_ANSWERED;
    if (outcome == FRONT_FINISHED) return QUERY_FINISHED;
    if (outcome == FRONT_FAILED) session_fail(query->session);
    return QUERY_FAILED;
}
