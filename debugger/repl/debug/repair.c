/* The debugger's commands that try a repair, and that hand one to the run. */
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/arguments.h"
#include "core/client/versions/changes.h"
#include "core/client/versions/proposal.h"
#include "debugger/repl/debug/private.h"
#include "debugger/repl/entry.h"

#include <inttypes.h>

bool debug_reload(struct debugger *debugger, const char *operand) {
    (void)operand;
    struct session *session = debugger->session;
    struct revision revision;
    struct proposal proposal;
    if (!revision_begin(session, &revision) ||
        !proposal_draft_next(session, &revision, &proposal) ||
        !replay_reload(debugger->replay, &proposal.version, &session->err)) {
        return false;
    }
    struct version_changes changes =
        version_changes_between(&revision.base, &proposal.version, &debugger->arena);
    buffer_format(&session->report, "reloaded: %s since v%" PRIu32 "\n",
                  version_changes_are_none(&changes)
                      ? "nothing changed"
                      : version_changes_note(&changes, &debugger->arena),
                  revision.base.number);
    debug_flush(debugger);
    debugger->shown_record.size = debugger->next_listed_line = 0;
    return debug_begin(debugger);
}

/* Runs one of darn's own commands on the session's run. One that sets the run to work and is not
 * refused leaves nothing here to debug. */
static bool run_command(struct debugger *debugger, const char *name, const char *rest) {
    struct session *session = debugger->session;
    struct arguments arguments;
    struct text_list words = {0};
    if (!entry_split(arena_format(&debugger->arena, "%s %s", name, rest), &debugger->arena,
                     &words)) {
        return error_set(&session->err, "a quotation is not closed");
    }
    if (!arguments_parse(&words, &debugger->arena, &arguments, &session->err)) return false;
    static const enum option MISFITS[] = {OPTION_RUN, OPTION_MASTER, OPTION_SECRET_FILE,
                                          OPTION_JSON, OPTION_HELP};
    for (size_t i = 0; i < COUNT_OF(MISFITS); i++) {
        if (arguments_has(&arguments, MISFITS[i]))
            return error_set(&session->err, "commit takes --retry, --keep and --redo");
    }
    session->repeats_writes = arguments_has(&arguments, OPTION_REPEAT_WRITES);
    enum exit_status status = arguments.command->function(session, &arguments);
    session->has_failed = false;
    if (strcmp(name, "diff") == 0) return true;
    bool starts_work = strcmp(name, "retry") == 0 || arguments_has(&arguments, OPTION_RETRY) ||
                       arguments_has(&arguments, OPTION_REDO);
    debugger->is_over = starts_work && status != EXIT_REFUSED;
    /* A script must be able to tell that its repair was not shipped. */
    if (debugger->is_over || !prompt_is_interactive(debugger->prompt)) debugger->status = status;
    return true;
}

bool debug_diff(struct debugger *debugger, const char *operand) {
    return run_command(debugger, "diff", operand);
}

bool debug_commit(struct debugger *debugger, const char *operand) {
    return run_command(debugger, "patch", operand);
}

bool debug_retry(struct debugger *debugger, const char *operand) {
    (void)operand;
    return run_command(debugger, "retry",
                       arena_format(&debugger->arena, "E%" PRIu32, debugger->plan.event));
}

bool debug_save(struct debugger *debugger, const char *operand) {
    struct session *session = debugger->session;
    uint64_t count;
    if (!*operand) return error_set(&session->err, "write: save FILE");
    if (!replay_save(debugger->replay, operand, &count, &session->err)) return false;
    buffer_format(&session->report, "wrote %s to %s\n", text_counted(count, "record").text,
                  operand);
    if (replay_summary(debugger->replay).needs_lead_in) {
        buffer_append_text(&session->report,
                           "the halt depends on earlier records too, which the file lacks\n");
    }
    return true;
}

bool debug_correct(struct debugger *debugger, const char *operand) {
    struct session *session = debugger->session;
    if (!*operand) return error_set(&session->err, "write the whole new record after 'correct'");
    if (!replay_correct(debugger->replay, operand, &session->err)) return false;
    buffer_append_text(&session->report, "corrected in the run, not in its input; 'restart' tries "
                                         "it here, and 'retry' runs it\n");
    return true;
}
