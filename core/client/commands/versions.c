/* The commands that look at a run's versions, or write one out. None of them changes the run. */
#include "core/client/view/versions.h"
#include "core/base/encoding/json.h"
#include "core/base/interrupt.h"
#include "core/client/ask.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/versions/changes.h"
#include "core/client/versions/edits.h"
#include "core/client/versions/proposal.h"

#include <inttypes.h>

enum exit_status command_versions(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct revision revision;
    struct run_status status;
    if (!revision_begin(session, &revision) || !ask_status(session, &status))
        return session_complain(session);
    struct version_list versions = {0};
    for (uint32_t number = 1; number < revision.base.number; number++) {
        struct version version;
        if (!ask_version(session, number, &version)) return session_complain(session);
        LIST_PUSH_IN(&session->arena, &versions, version);
    }
    LIST_PUSH_IN(&session->arena, &versions, revision.base);
    if (session->wants_json) {
        versions_append_json(&session->report, &versions, &status);
    } else {
        versions_append(&session->report, &versions, &status);
    }
    if (!session_print(session)) return session_complain(session);
    edits_remark(session, &revision.base.files, revision.base.number);
    return EXIT_DONE;
}

static bool print_changes(struct session *session, const struct version *before,
                          const struct version *after) {
    struct version_changes changes = version_changes_between(before, after, &session->arena);
    if (session->wants_json) {
        json_append_struct(&session->report, &version_changes_schema, &changes);
        buffer_append_byte(&session->report, '\n');
    } else {
        version_changes_append_diff(&session->report, &changes);
    }
    if (version_changes_are_none(&changes)) {
        session_remark(session, arena_format(&session->arena, "nothing has changed since v%" PRIu32,
                                             before->number));
    }
    return session_print(session);
}

static bool compare_with_files(struct session *session, const struct revision *revision,
                               const struct version *before) {
    struct proposal proposal;
    if (proposal_draft_next(session, revision, &proposal)) {
        if (!print_changes(session, before, &proposal.version)) return false;
        edits_remark(session, &proposal.version.files, revision->base.number);
        return true;
    }
    if (interrupt_is_requested() || session->has_failed) return false;
    struct version working = proposal_reread(&revision->base, &session->arena);
    if (!print_changes(session, before, &working)) return false;
    console_say("darn: a patch would be refused: %s", session->err.message);
    return true;
}

static bool show_diff(struct session *session, const struct arguments *arguments) {
    const struct text_list *names = &arguments->operands;
    if (names->count == 2 && arguments_has(arguments, OPTION_PARAM)) {
        return error_set(&session->err,
                         "-p applies to the working files, so give one version at most with it");
    }
    struct revision revision;
    if (!revision_begin_with(session, arguments, &revision)) return false;
    if (names->count == 0) return compare_with_files(session, &revision, &revision.base);
    struct version before, after;
    if (!revision_fetch_version(session, &revision, names->items[0], &before)) return false;
    revision.discards_edits = true;
    if (names->count == 1) return compare_with_files(session, &revision, &before);
    return revision_fetch_version(session, &revision, names->items[1], &after) &&
           print_changes(session, &before, &after);
}

enum exit_status command_diff(struct session *session, const struct arguments *arguments) {
    return show_diff(session, arguments) ? EXIT_DONE : session_complain(session);
}

struct saving {
    uint32_t version;
    struct text_list files;
};
DEFINE_SCHEMA(saving, FIELD(saving, version), FIELD_LIST(saving, files));

enum exit_status command_save(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct arena *arena = &session->arena;
    struct revision revision;
    struct saving saving = {0};
    if (!revision_begin(session, &revision) ||
        !edits_save(session, &revision.base, &saving.files)) {
        return session_complain(session);
    }
    saving.version = revision.base.number;
    LIST_EACH (name, &saving.files) {
        session_remark(session, arena_format(arena, "saved the edits of v%" PRIu32 " to %s",
                                             saving.version, *name));
    }
    if (saving.files.count == 0) {
        session_remark(session,
                       arena_format(arena, "v%" PRIu32 " has no edits to save", saving.version));
    }
    if (session->wants_json) {
        json_append_struct(&session->report, &saving_schema, &saving);
        buffer_append_byte(&session->report, '\n');
    }
    return session_conclude(session);
}
