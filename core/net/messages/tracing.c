#include "core/net/messages/tracing.h"

DEFINE_SCHEMA(fetch, FIELD(fetch, holder), FIELD(fetch, start_ns), FIELD(fetch, bytes),
              FIELD(fetch, waited_ns), FIELD(fetch, latest_output));

DEFINE_SCHEMA(measures, FIELD(measures, user_ns), FIELD(measures, system_ns),
              FIELD(measures, queued_ns), FIELD(measures, written_bytes),
              FIELD_LIST_OF(measures, fetches, fetch), FIELD_LIST_OF(measures, spans, span_total));

DEFINE_SCHEMA(trace_batch, FIELD(trace_batch, table), FIELD(trace_batch, stamp_us),
              FIELD(trace_batch, rows));

DEFINE_SCHEMA(traces, FIELD_LIST_OF(traces, batches, trace_batch), FIELD(traces, is_last));
