#include "core/net/messages/requests.h"

DEFINE_SCHEMA(notice, FIELD(notice, text));

DEFINE_SCHEMA(follow_request, FIELD(follow_request, detach), FIELD(follow_request, resume));

DEFINE_SCHEMA(status_request, FIELD(status_request, state), FIELD(status_request, wait_ms));

DEFINE_SCHEMA(run_description, FIELD_STRUCT_OF(run_description, run, run),
              FIELD_LIST_OF(run_description, files, input_file));

DEFINE_SCHEMA(events_request, FIELD(events_request, event), FIELD(events_request, settled),
              FIELD(events_request, first_record), FIELD(events_request, record_limit),
              FIELD(events_request, text_limit_bytes));

DEFINE_SCHEMA(events_reply, FIELD_LIST_OF(events_reply, events, event_status));

DEFINE_SCHEMA(version_request, FIELD(version_request, number));

DEFINE_SCHEMA(patch_request, FIELD(patch_request, base),
              FIELD_STRUCT_OF(patch_request, version, version), FIELD(patch_request, redo_from),
              FIELD(patch_request, retry), FIELD(patch_request, repeats_writes),
              FIELD(patch_request, has_input), FIELD_STRUCT_OF(patch_request, input, run_input),
              FIELD_LIST_OF(patch_request, corrected, input_file));

DEFINE_SCHEMA(retry_request, FIELD(retry_request, event), FIELD(retry_request, scope),
              FIELD(retry_request, repeats_writes),
              FIELD_LIST_OF(retry_request, corrected, input_file));

DEFINE_SCHEMA(skip_request, FIELD(skip_request, event));

DEFINE_SCHEMA(read_request, FIELD(read_request, file), FIELD(read_request, offset));

DEFINE_SCHEMA(read_reply, FIELD(read_reply, bytes));
