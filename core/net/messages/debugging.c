#include "core/net/messages/debugging.h"

DEFINE_SCHEMA(incident, FIELD(incident, phase), FIELD(incident, split), FIELD(incident, batch),
              FIELD(incident, begin), FIELD(incident, version), FIELD(incident, journal),
              FIELD(incident, parked_in), FIELD(incident, record),
              FIELD_STRUCT_OF(incident, shown, event_record), FIELD_STRUCT_OF(incident, halt, halt),
              FIELD(incident, pass), FIELD(incident, waits_on));

DEFINE_SCHEMA(incidents_request, FIELD(incidents_request, event), FIELD(incidents_request, first),
              FIELD(incidents_request, limit));

DEFINE_SCHEMA(incidents_reply, FIELD_LIST_OF(incidents_reply, incidents, incident),
              FIELD(incidents_reply, total));

DEFINE_SCHEMA(journal_request, FIELD(journal_request, journal));

DEFINE_SCHEMA(task_request, FIELD(task_request, phase), FIELD(task_request, split),
              FIELD(task_request, batch), FIELD(task_request, version));

DEFINE_SCHEMA(lines_request, FIELD(lines_request, split), FIELD(lines_request, first));

DEFINE_SCHEMA(lines_reply, FIELD(lines_reply, records), FIELD(lines_reply, next),
              FIELD(lines_reply, is_last));

DEFINE_SCHEMA(fetch_request, FIELD(fetch_request, holder),
              FIELD_STRUCT_OF(fetch_request, name, chunk_name));

DEFINE_SCHEMA(sample, FIELD(sample, split), FIELD(sample, version), FIELD(sample, journal),
              FIELD(sample, emitting), FIELD(sample, silent));

DEFINE_SCHEMA(samples_request, FIELD(samples_request, phase));

DEFINE_SCHEMA(samples_reply, FIELD_LIST_OF(samples_reply, samples, sample));

DEFINE_SCHEMA(show_request, FIELD(show_request, phase), FIELD(show_request, split),
              FIELD(show_request, record));

DEFINE_SCHEMA(correction, FIELD(correction, parked_in), FIELD(correction, split),
              FIELD(correction, ordinal), FIELD(correction, bytes));

DEFINE_SCHEMA(clear_request, FIELD(clear_request, breakpoint));

DEFINE_SCHEMA(breakpoints_reply, FIELD_LIST_OF(breakpoints_reply, breakpoints, breakpoint));

DEFINE_SCHEMA(release_request, FIELD(release_request, event));

DEFINE_SCHEMA(probe_request, FIELD(probe_request, node),
              FIELD_STRUCT_OF(probe_request, probe, probe));

DEFINE_SCHEMA(hit, FIELD(hit, attempt), FIELD_STRUCT_OF(hit, breakpoint, breakpoint),
              FIELD(hit, is_captured), FIELD_STRUCT_OF(hit, halt, halt), FIELD(hit, pass),
              FIELD(hit, record), FIELD(hit, journal));
