#pragma once

#include "core/client/session.h"

/* Gives the master the values that this process's environment has for the secrets of `version`, or
 * of the current version if that is NULL. A master may have been started with others, or none. */
bool secrets_offer(struct session *session, const struct version *version);
