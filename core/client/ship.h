/* The one path by which a run gets a new version, whatever made it. */
#pragma once

#include "core/client/proposal.h"
#include "core/client/session.h"

struct shipment {
    const struct run *run;
    const struct version *base; /* What the proposal was made from; it must still be current. */
    const struct proposal *proposal;
    bool retry; /* Also runs all that is parked again. */
    bool redo;  /* Also runs everything again. */
};

/* Tells the user what came of it. A proposal that changes nothing makes no version, but is retried
 * or redone all the same. A refusal leaves the run as it was. */
bool ship_version(struct session *session, const struct shipment *shipment);
