/* What nodes say to each other of their telemetry. */
#pragma once

#include "core/model/span.h"

/* All that an attempt read from one holder of partitions. */
struct fetch {
    const char *holder;
    uint64_t start_ns; /* On the host's steady clock. */
    uint64_t bytes, waited_ns;
    uint64_t latest_output; /* Of those that it read, the last to be begun. */
};
DEFINE_LIST(fetch_list, struct fetch);

/* What an executor has measured of an attempt. It comes just before the report. */
struct measures {
    uint64_t user_ns, system_ns; /* With those of the commands that it ran. */
    uint64_t queued_ns;          /* It was ready, and waited for a core. */
    uint64_t written_bytes;
    struct fetch_list fetches;
    struct span_total_list spans;
};
extern const struct schema measures_schema;

struct trace_batch {
    uint32_t table;
    uint64_t stamp_us;
    struct slice rows;
};
DEFINE_LIST(trace_batch_list, struct trace_batch);

/* A part of a guest's store, on its way to the master or back. */
struct traces {
    struct trace_batch_list batches;
    bool is_last;
};
extern const struct schema traces_schema;
