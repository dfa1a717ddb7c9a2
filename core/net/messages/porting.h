/* What a master asks of a *porter*: a child that does its slow work on parcels, one order at a
 * time. */
#pragma once

#include "core/model/run.h"

/* Copies an output from a worker into a folder. */
struct carry_order {
    const char *address;
    uint64_t patience_ms;
    uint64_t output;
    const char *folder;
};
extern const struct schema carry_order_schema;

/* Removes a folder's parcels, except for `spared` and those from `first_unknown` on. */
struct sweep_order {
    const char *folder;
    struct settings settings; /* For their access to storage. */
    struct number_list spared;
    uint64_t first_unknown;
    struct number_list expected; /* To be named as lost unless they are there. */
};
extern const struct schema sweep_order_schema;

struct porter_report {
    const char *obstacle; /* If not empty, why it failed. */
    bool blames_worker;   /* For that, and not the folder. */
    struct number_list lost;
};
extern const struct schema porter_report_schema;
