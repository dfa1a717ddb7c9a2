/* Notices that an outside service is down, from how the records that call it end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A library sets the outage's `contact` after each real call. CONTACT_FAILED is for what no record
 * would escape: no connection, a timeout, an overloaded server, a refused password or token. */
enum contact { CONTACT_NONE, CONTACT_ANSWERED, CONTACT_FAILED };

struct outage {
    enum contact contact; /* The running call's latest. */
    uint32_t streak;      /* Calls that failed over a service, since the last that it served. */
    bool has_been_served;
};

/* At the end of a record, or of setup. */
static inline void outage_settle(struct outage *outage, bool has_succeeded) {
    if (outage->contact == CONTACT_NONE) return;
    if (has_succeeded && outage->contact == CONTACT_ANSWERED) {
        outage->streak = 0;
        outage->has_been_served = true;
    }
    if (!has_succeeded && outage->contact == CONTACT_FAILED) outage->streak++;
    outage->contact = CONTACT_NONE;
}
