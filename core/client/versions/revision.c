#include "core/client/versions/revision.h"

#include "core/base/quantity.h"
#include "core/client/ask.h"
#include "core/client/versions/edits.h"
#include "core/task/far/outpost.h"

bool revision_begin(struct session *session, struct revision *revision) {
    *revision = (struct revision){.finished = FINISHED_CHECK};
    struct arena *arena = &session->arena;
    if (!ask_run(session, &revision->run) || !ask_version(session, 0, &revision->base) ||
        !checkout_find(&revision->run, &revision->base, session_is_remote(session), arena,
                       &revision->checkout, &session->err)) {
        return false;
    }
    checkout_place_settings(&revision->checkout, &revision->run.settings);
    checkout_place_version(&revision->checkout, &revision->base, arena);
    return edits_forget_saved(session, &revision->base);
}

bool revision_begin_with(struct session *session, const struct arguments *arguments,
                         struct revision *revision) {
    enum finished_work finished;
    if (!revision_read_choice(arguments, &finished, &session->err) ||
        !revision_begin(session, revision)) {
        return false;
    }
    revision->overrides = arguments->values[OPTION_PARAM];
    revision->finished = finished;
    revision->discards_edits = arguments_has(arguments, OPTION_DISCARD_EDITS);
    return true;
}

bool revision_fetch_version(struct session *session, const struct revision *revision,
                            const char *name, struct version *version) {
    uint64_t number;
    if (!quantity_read_count(name + (*name == 'v'), &number) || number == 0 ||
        number > revision->base.number) {
        return error_set(&session->err,
                         "this run has no version '%s'; 'darn versions%s' lists those it has", name,
                         session_run_option(session));
    }
    if (!ask_version(session, (uint32_t)number, version)) return false;
    checkout_place_version(&revision->checkout, version, &session->arena);
    return true;
}

bool revision_supply(struct session *session, const struct revision *revision,
                     struct settings *settings) {
    *settings = revision->run.settings;
    return session_open_outpost(session) &&
           (outpost_supply(&revision->base, settings, &session->err) || session_fail(session));
}

bool revision_read_choice(const struct arguments *arguments, enum finished_work *finished,
                          struct error *err) {
    *finished = FINISHED_CHECK;
    if (arguments_has(arguments, OPTION_KEEP)) *finished = FINISHED_KEEP;
    if (arguments_has(arguments, OPTION_REDO)) *finished = FINISHED_REDO;
    return arguments_exclude(arguments, OPTION_KEEP, OPTION_REDO, err);
}
