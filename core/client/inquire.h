/* Runs code on the nodes of the session's run, and waits for their evaluations. */
#pragma once

#include "core/client/session.h"

struct inquiry {
    const char *nodes; /* As `struct eval_request` has them. */
    struct slice code;
    /* What the nodes print goes to standard output as it comes, unless they soon finish. */
    bool relays_printed;

    /* The outcome, in the session's arena. Each `printed` is what has not been relayed. */
    struct evaluation_list evaluations;
    bool was_interrupted; /* By Ctrl-C, which is passed on to the nodes and cleared. */
};

bool inquire(struct session *session, struct inquiry *inquiry);
/* Whether the user needs telling which node said what. */
bool inquiry_names_nodes(const struct inquiry *inquiry);
