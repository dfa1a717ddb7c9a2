/* The one path by which a run gets a new version, whatever made it. */
#pragma once

#include "core/client/versions/proposal.h"

struct shipment {
    const struct revision *revision;
    const struct proposal *proposal;
    const char *note; /* How it came about; NULL for a tally of the changes. */
    bool retry;       /* Also runs all that is parked again. */
};

/* Checks the proposal against finished work, ships it, and tells the user what came of it. One that
 * changes nothing makes no version, but is retried or redone all the same. A refusal leaves the run
 * as it was. Work that this calls for starts only once a command follows the run. */
bool ship_version(struct session *session, const struct shipment *shipment);
