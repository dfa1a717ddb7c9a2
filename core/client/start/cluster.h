/* What commands do for a run on Slurm or YARN. */
#pragma once

#include "core/client/arguments.h"
#include "core/client/session.h"
#include "core/launch/cluster_request.h"

/* Reads --cluster and its options. Without it, `request->crew` is CREW_LOCAL. */
bool cluster_read_request(const struct arguments *arguments, const struct settings *settings,
                          struct arena *arena, struct cluster_request *request, struct error *err);
/* Makes the secret if need be, and keeps the request in the folder of a run that is being made. */
bool cluster_prepare(const struct cluster_request *request, const char *home, const char *folder,
                     struct error *err);
/* Has Slurm start the master of the session's new run, waits until it listens, and gives it the
 * secrets that its environment lacks. */
bool cluster_submit_master(struct session *session);
