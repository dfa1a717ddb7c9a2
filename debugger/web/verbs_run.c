/* The verbs that look at a run. Each answer is small, however large the run. */
#include "core/base/encoding/json.h"
#include "core/base/text.h"
#include "core/client/ask.h"
#include "core/client/state.h"
#include "debugger/web/verbs.h"

#include <inttypes.h>

enum { RECORD_PAGE_LIMIT = 1000, RECORD_TEXT_BYTES = 4096, RESULT_BYTES = 256 << 10 };

bool verb_ask_status(struct session *session, struct run_status *status) {
    /* No run is in this state, so the answer comes at once. */
    *status = (struct run_status){.state = ""};
    return ask_next_status(session, &session->arena, status);
}

bool verb_status(struct desk *desk, const struct slice *operands) {
    (void)operands;
    struct session *session = desk->session;
    struct run_status status;
    bool ok = verb_ask_status(session, &status);
    if (ok) json_append_struct(&session->report, &run_status_schema, &status);
    desk->watches_from_afar = ok && session_is_remote(session) && state_is(&status, STATE_RUNNING);
    return ok;
}

bool verb_glance(struct desk *desk, const struct slice *operands) {
    (void)operands;
    struct session *session = desk->session;
    struct runs_reply reply = {0};
    session_leave(session); /* Or it would find a master that lives only for this process. */
    if (!session_consult(session, MESSAGE_LIST_RUNS, NULL, &reply)) return false;
    const char *id = arena_format(&session->arena, "%" PRIu64, session->run);
    LIST_EACH (run, &reply.runs) {
        if (strcmp(run->id, id) != 0) continue;
        json_append_struct(&session->report, &run_status_schema, run);
        return true;
    }
    buffer_append_text(&session->report, "null");
    return true;
}

bool verb_release(struct desk *desk, const struct slice *operands) {
    (void)operands;
    desk_close_replay(desk);
    desk->has_used_repl = false;
    session_leave(desk->session);
    return true;
}

bool verb_workers(struct desk *desk, const struct slice *operands) {
    (void)operands;
    struct run run;
    if (!ask_run(desk->session, &run)) return false;
    text_append_integer(&desk->session->report, run.crew == CREW_LOCAL ? run.settings.workers : 0);
    return true;
}

static void mark_cut(struct slice *text, struct arena *arena) {
    if (text->size <= RECORD_TEXT_BYTES) return;
    struct buffer marked = {0};
    buffer_append_slice(&marked, slice_at_most(*text, RECORD_TEXT_BYTES));
    buffer_append_text(&marked, "…");
    *text = arena_copy(arena, buffer_slice(&marked));
    buffer_free(&marked);
}

bool verb_records(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    uint64_t event, first, count;
    struct events_reply reply;
    if (!verb_read_number(session, operands[0], UINT32_MAX, &event) ||
        !verb_read_number(session, operands[1], INT64_MAX, &first) ||
        !verb_read_number(session, operands[2], RECORD_PAGE_LIMIT, &count)) {
        return false;
    }
    struct events_request request = {(uint32_t)event, .first_record = first,
                                     .record_limit = (uint32_t)count,
                                     .text_limit_bytes = RECORD_TEXT_BYTES + 1};
    if (!ask_events(session, &request, &session->arena, &reply.events)) return false;
    LIST_EACH (listed, &reply.events) {
        LIST_EACH (record, &listed->records) mark_cut(&record->text, &session->arena);
    }
    json_append_struct(&session->report, &events_reply_schema, &reply);
    return true;
}

bool verb_log(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    struct read_request request = {.file = RUN_FILE_LOG};
    struct slice lines;
    if (!verb_read_number(session, operands[0], INT64_MAX, &request.offset) ||
        !ask_lines(session, &request, &lines)) {
        return false;
    }
    buffer_append_slice(&session->report, lines);
    return true;
}

struct result_start {
    const char *ending; /* Of a file in its format, as in ".csv". */
    bool is_packed, has_header;
    struct slice text; /* Empty if it is packed. */
};
DEFINE_SCHEMA(result_start, FIELD(result_start, ending), FIELD(result_start, is_packed),
              FIELD(result_start, has_header), FIELD(result_start, text));

bool verb_result(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    struct version version;
    if (!verb_read_version(session, operands[0], &version)) return false;
    const struct output_shape *shape = &version.shape.output;
    struct result_start start = {row_format_ending(shape->format), shape->packing != PACKING_NONE,
                                 shape->columns.count > 0 && shape->format != FORMAT_JSONL,
                                 slice_of_text("")};
    struct read_request request = {.file = RUN_FILE_RESULT};
    if (!start.is_packed && !ask_lines(session, &request, &start.text)) return false;
    start.text = slice_at_most(start.text, RESULT_BYTES);
    json_append_struct(&session->report, &result_start_schema, &start);
    return true;
}
