/* Connects to the database that a job names for its input or output. */
#pragma once

#include "core/model/run.h"
#include "storage/postgres/connection.h"

/* `target` may hold the masks of the secrets in `settings`. The run's environment on the master
 * applies for the length of the call. */
bool postgres_dial(struct postgres *connection, const char *target, const struct settings *settings,
                   struct error *err);
