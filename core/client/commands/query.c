#include "core/client/query/query.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/query/alerts.h"
#include "core/client/query/answer_json.h"
#include "core/client/query/answer_text.h"
#include "core/client/query/source.h"

#include <unistd.h>

/* What a query has shown so far. */
struct showing {
    struct session *session;
    struct alert_audience audience;
    struct answer_changes changes;
    struct buffer caveats; /* Of the last round. */
    bool was_partial;
    uint64_t rounds, bytes_read, bytes_sent;
};

static bool read_request(struct session *session, const struct arguments *arguments,
                         struct query_request *request) {
    struct error *err = &session->err;
    uint64_t now_ms = 0;
    *request = (struct query_request){
        .arguments = {arguments->operands.items + 1, .count = arguments->operands.count - 1},
        .on = arguments_text(arguments, OPTION_QUERY_ON),
        .logs = arguments->values[OPTION_QUERY_LOGS],
        .is_standing = arguments_has(arguments, OPTION_STANDING),
        .is_clock_pinned = arguments_has(arguments, OPTION_NOW),
    };
    bool ok = arguments_count(arguments, OPTION_NOW, 0, INT64_MAX / 2, &now_ms, err) &&
              arguments_count(arguments, OPTION_MAX_ROWS, 1, ENGINE_ROW_LIMIT_LIMIT,
                              &request->row_limit, err) &&
              arguments_seconds(arguments, OPTION_ROUND_TIMEOUT, &request->timeout_ms, err) &&
              arguments_seconds(arguments, OPTION_NODE_SILENCE, &request->silence_ms, err) &&
              source_read(arguments->operands.items[0], &session->arena, request, err);
    request->now_ms = (int64_t)now_ms;
    return ok;
}

static bool check_alerts(const struct showing *showing, const struct program *program) {
    LIST_EACH (output, &program->outputs) {
        if ((*output)->is_alert) return true;
    }
    return !showing->audience.command ||
           error_set(&showing->session->err,
                     "--on-alert would never run, since %s has no alert; add 'alert %s.'",
                     program->name, program->outputs.items[0]->name);
}

static bool show_whole(struct showing *showing, const struct answer *answer) {
    struct session *session = showing->session;
    if (session->wants_json) {
        answer_append_json(&session->report, answer);
        buffer_append_byte(&session->report, '\n');
        return session_print(session);
    }
    (isatty(STDOUT_FILENO) ? answer_append_tables : answer_append_tsv)(&session->report, answer);
    if (!session_print(session)) return false;
    answer_append_caveats(&session->report, answer);
    answer_append_cost(&session->report, answer);
    session_show(session);
    return true;
}

/* A round that is like the one before shows nothing. */
static bool show_changes(struct showing *showing, const struct answer *answer) {
    struct session *session = showing->session;
    struct buffer before = showing->caveats;
    showing->caveats = (struct buffer){0};
    answer_append_caveats(&showing->caveats, answer);
    bool has_news = !slice_equal(buffer_slice(&before), buffer_slice(&showing->caveats));
    buffer_free(&before);
    if (!session->wants_json) {
        if (has_news) console_show(buffer_slice(&showing->caveats));
        if (showing->was_partial && !answer_is_partial(answer))
            console_say("every node answers again");
        answer_append_tsv_changes(&session->report, &showing->changes);
    } else if (has_news || answer->round == 1 || !answer_changes_are_none(&showing->changes)) {
        answer_append_json_changes(&session->report, answer, &showing->changes);
        buffer_append_byte(&session->report, '\n');
    }
    return session_print(session);
}

static bool show(struct showing *showing, const struct answer *answer, bool is_standing) {
    if (is_standing || showing->audience.command) answer_changes_take(&showing->changes, answer);
    bool ok = (is_standing ? show_changes : show_whole)(showing, answer);
    alerts_announce(&showing->audience, &showing->changes, answer->now_ms);
    showing->was_partial = answer_is_partial(answer);
    showing->rounds++;
    showing->bytes_read += answer->bytes_read;
    showing->bytes_sent += answer->bytes_sent;
    return ok;
}

static enum exit_status status_of(const struct answer *answer) {
    if (answer_is_partial(answer)) return EXIT_PARTIAL;
    LIST_EACH (table, &answer->tables) {
        if (table->relation->is_invariant && table->rows.count > 0) return EXIT_FAILED;
    }
    return EXIT_DONE;
}

static enum exit_status show_rounds(struct showing *showing, struct query *query,
                                    bool is_standing) {
    struct session *session = showing->session;
    enum exit_status status = EXIT_DONE;
    enum query_outcome outcome;
    struct answer answer;
    while ((outcome = query_next(query, &answer)) == QUERY_ANSWERED &&
           show(showing, &answer, is_standing)) {
        status = status_of(&answer);
    }
    if (is_standing && showing->rounds > 0 && !session->wants_json) {
        console_say("%s: %s read in place, %s sent", text_counted(showing->rounds, "round").text,
                    text_bytes(showing->bytes_read).text, text_bytes(showing->bytes_sent).text);
    }
    return outcome == QUERY_FINISHED ? status : session_complain(session);
}

static enum exit_status ask_and_show(struct session *session, const struct arguments *arguments) {
    struct query_request request;
    if (!read_request(session, arguments, &request)) return session_complain(session);
    struct showing showing = {session, .audience = {request.is_standing && !session->wants_json,
                                                    arguments_text(arguments, OPTION_ON_ALERT)}};
    struct query *query = query_open(session, &request);
    enum exit_status status = query && check_alerts(&showing, query_program(query))
                                  ? show_rounds(&showing, query, request.is_standing)
                                  : session_complain(session);
    query_close(query);
    answer_changes_free(&showing.changes);
    buffer_free(&showing.caveats);
    return status;
}

enum exit_status command_query(struct session *session, const struct arguments *arguments) {
    const char *shown = arguments_text(arguments, OPTION_SHOW_READY);
    bool lists = arguments_has(arguments, OPTION_LIST_READY);
    if (arguments->operands.count > 0) {
        if (!shown && !lists) return ask_and_show(session, arguments);
        error_format(&session->err, "--list and --show run nothing; leave out '%s'",
                     arguments->operands.items[0]);
        return session_complain(session);
    }
    if (shown) {
        return source_append_ready(&session->report, shown, &session->err)
                   ? session_conclude(session)
                   : session_complain(session);
    }
    source_append_list(&session->report, session->wants_json);
    return session_conclude(session);
}
