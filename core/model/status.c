#include "core/model/status.h"

DEFINE_SCHEMA(version_share, FIELD(version_share, version), FIELD(version_share, done));

DEFINE_SCHEMA(phase_status, FIELD(phase_status, name), FIELD(phase_status, number),
              FIELD(phase_status, unit), FIELD(phase_status, read), FIELD(phase_status, done),
              FIELD(phase_status, filtered), FIELD(phase_status, parked),
              FIELD(phase_status, skipped), FIELD(phase_status, in_progress),
              FIELD(phase_status, fraction), FIELD(phase_status, tasks),
              FIELD(phase_status, finished_tasks), FIELD(phase_status, parked_tasks),
              FIELD_LIST_OF(phase_status, versions, version_share));

DEFINE_SCHEMA(node_status, FIELD(node_status, name), FIELD(node_status, pid),
              FIELD(node_status, executor_pid), FIELD(node_status, task),
              FIELD(node_status, version), FIELD(node_status, paused_at), FIELD(node_status, host),
              FIELD_LIST(node_status, labels));

DEFINE_SCHEMA(run_status, FIELD(run_status, id), FIELD(run_status, token), FIELD(run_status, crew),
              FIELD(run_status, state), FIELD(run_status, phase), FIELD(run_status, job),
              FIELD(run_status, version), FIELD(run_status, started_ms),
              FIELD(run_status, ended_ms), FIELD(run_status, detached),
              FIELD(run_status, waits_for_workers), FIELD(run_status, crew_note),
              FIELD(run_status, fails_on_error), FIELD(run_status, in_outage),
              FIELD(run_status, hold_reason), FIELD(run_status, failure), FIELD(run_status, sample),
              FIELD(run_status, output), FIELD(run_status, rejects),
              FIELD(run_status, guarded_formulas), FIELD(run_status, log_bytes),
              FIELD(run_status, printed_bytes), FIELD(run_status, event_revision),
              FIELD_STRUCT_OF(run_status, master, node_status),
              FIELD_LIST_OF(run_status, workers, node_status),
              FIELD_LIST_OF(run_status, phases, phase_status), FIELD(run_status, counters));

DEFINE_SCHEMA(event_record, FIELD(event_record, file), FIELD(event_record, line),
              FIELD(event_record, text), FIELD(event_record, message));

DEFINE_SCHEMA(event_status, FIELD(event_status, id), FIELD(event_status, kind),
              FIELD(event_status, phase), FIELD(event_status, unit), FIELD(event_status, site),
              FIELD(event_status, version), FIELD(event_status, count), FIELD(event_status, tasks),
              FIELD(event_status, skipped), FIELD(event_status, paused),
              FIELD(event_status, message), FIELD_LIST_OF(event_status, stack, stack_frame),
              FIELD_LIST_OF(event_status, records, event_record));
