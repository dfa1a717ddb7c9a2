/* Makes a run in the home, ready for a master. */
#pragma once

#include "core/client/session.h"
#include "core/client/versions/proposal.h"
#include "core/launch/cluster_request.h"

struct start_request {
    struct run run; /* Without its id, time and output. */
    struct cluster_request cluster;
    const struct proposal *proposal;
    struct text_list inputs; /* As given; with none, a job that reads lines reads standard input. */
    const char *output;      /* As given to -o, or NULL. */
};

/* Fills in all but the proposal. The result points into `arguments` and `arena`. */
bool start_read_request(const struct arguments *arguments, struct arena *arena,
                        struct start_request *request, struct error *err);
/* Switches the session to the new run. A failure leaves nothing behind. */
bool start_run(struct session *session, const struct start_request *request);
