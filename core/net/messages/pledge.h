/* A stretch that has written to a database *pledges* before it commits: the master stores its
 * report and output, and only then says PLEDGED. */
#pragma once

#include "core/net/messages/work.h"

struct pledge {
    struct report report;
    struct commit_site site;
    /* The master adds the attempt's place. */
    uint32_t phase, split;
    uint64_t batch;
    uint32_t version;
};
extern const struct schema pledge_schema;
