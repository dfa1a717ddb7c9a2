/* Gives this process's secrets to the session's run. A cluster's newest run may be someone else's,
 * so one that was submitted elsewhere gets none unless the user has named it with --run. */
#pragma once

#include "core/client/session.h"
#include "core/client/state.h"

/* Gives the master the values that the environment has for the secrets of `version`, or of the
 * current version if that is NULL. A master may have been started with others, or none. */
bool secrets_offer(struct session *session, const struct version *version);
/* The same for those that a piece of code asks for. */
bool secrets_offer_named_in(struct session *session, struct slice code);

/* Fails if secrets_offer() would be refused, and gives nothing. */
bool secrets_check_offer(struct session *session, const struct version *version);
/* Fails if the run may not have these, for a caller that sends them by another way. */
bool secrets_check_recipient(struct session *session, const struct secret_list *secrets);

/* A master that holds its run for lack of one still says "running" until the tasks have stopped. */
static inline bool secrets_may_be_lost(const struct run_status *status) {
    return !state_is(status, STATE_RUNNING) || status->in_outage;
}
