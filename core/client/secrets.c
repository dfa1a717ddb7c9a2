#include "core/client/secrets.h"

#include "core/client/ask.h"
#include "core/client/versions/checkout.h"
#include "storage/fs/access.h"

bool secrets_check_recipient(struct session *session, const struct secret_list *secrets) {
    struct run run;
    if (secrets->count == 0 || !session_is_remote(session)) return true;
    if (!ask_run(session, &run)) return false;
    if (session->run == session->named_run || checkout_is_at_submitter(&run, &session->arena))
        return true;
    return error_set(
        &session->err,
        "run %s was submitted elsewhere, from %s on %s; add --run %s to give it your %s", run.id,
        run.settings.directory, run.submitter, run.id, secrets->items[0].name);
}

static bool gather(struct session *session, const struct version *version,
                   struct secret_list *secrets) {
    struct run run;
    struct version current;
    if (!ask_run(session, &run) || (!version && !ask_version(session, 0, &current))) return false;
    *secrets = secrets_gather(version ?: &current, &run.settings.secret_names, &session->arena);
    access_gather(&run.settings.storage, &session->arena, secrets);
    return true;
}

static bool give(struct session *session, struct secret_list secrets) {
    return secrets.count == 0 ||
           (secrets_check_recipient(session, &secrets) &&
            ask_to(session, MESSAGE_SET_SECRETS, &(struct secrets_request){secrets}));
}

bool secrets_offer(struct session *session, const struct version *version) {
    struct secret_list secrets;
    return gather(session, version, &secrets) && give(session, secrets);
}

bool secrets_offer_named_in(struct session *session, struct slice code) {
    struct secret_list secrets = {0};
    secrets_gather_named_in(code, &session->arena, &secrets);
    return give(session, secrets);
}

bool secrets_check_offer(struct session *session, const struct version *version) {
    struct secret_list secrets;
    return gather(session, version, &secrets) && secrets_check_recipient(session, &secrets);
}
