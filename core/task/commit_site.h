/* How a later attempt finds a pledge's database again, though no password is stored. */
#pragma once

#include "core/net/messages/work.h"

/* `target` has been connected to. The result is in `arena`. */
struct commit_site commit_site_describe(const struct assignment *assignment, const char *target,
                                        const char *table, struct arena *arena);
/* The target of the assignment's site, from the secrets and the environment as they now are. */
const char *commit_site_target(const struct assignment *assignment, struct arena *arena,
                               struct error *err);
