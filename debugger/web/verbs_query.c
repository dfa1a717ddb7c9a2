/* The verbs for queries. */
#include "core/base/encoding/json.h"
#include "core/client/query/answer_json.h"
#include "core/client/query/query.h"
#include "debugger/query/ready.h"
#include "debugger/repl/entry.h"
#include "debugger/web/verbs.h"

DEFINE_SCHEMA(ready_query, FIELD(ready_query, name), FIELD(ready_query, usage),
              FIELD(ready_query, summary), FIELD(ready_query, text));

struct catalogue {
    struct ready_query_list queries;
};
DEFINE_SCHEMA(catalogue, FIELD_LIST_OF(catalogue, queries, ready_query));

bool verb_queries(struct desk *desk, const struct slice *operands) {
    (void)operands;
    json_append_struct(&desk->session->report, &catalogue_schema,
                       &(struct catalogue){*ready_list()});
    return true;
}

bool verb_query(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    struct query_request request = {.source = "query", .text = operands[0]};
    if (!entry_split(operands[1].data, &session->arena, &request.arguments))
        return error_set(&session->err, "the arguments end inside a quotation");
    struct query *query = query_open(session, &request);
    struct answer answer;
    bool is_answered = query && query_next(query, &answer) == QUERY_ANSWERED;
    if (is_answered) answer_append_json(&session->report, &answer);
    query_close(query);
    return is_answered;
}
