/* Checks a change against a sample of the work that a run has finished. */
#pragma once

#include "core/client/versions/revision.h"

/* False, with an example in `err`, if the change alters that work or may do so, unless the revision
 * says what is to become of it. `*finding` is for the user, as in "same output on 9 sampled
 * finished records", or "" if there is nothing to say. */
bool vet_change(struct session *session, const struct revision *revision,
                const struct version *changed, const char **finding);
