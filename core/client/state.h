/* What a run's state means to a command. */
#pragma once

#include "core/model/status.h"

static inline bool state_is(const struct run_status *status, const char *state) {
    return strcmp(status->state, state) == 0;
}

/* Whether the run may move on without a new command. */
static inline bool state_is_underway(const struct run_status *status) {
    return state_is(status, STATE_RUNNING) || state_is(status, STATE_PAUSED);
}

/* Whether nothing is left to resume. */
static inline bool state_is_final(const struct run_status *status) {
    return state_is(status, STATE_DONE) || state_is(status, STATE_CANCELLED);
}
