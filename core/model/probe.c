#include "core/model/probe.h"

DEFINE_SCHEMA(probe, FIELD(probe, verb), FIELD(probe, frame), FIELD(probe, text),
              FIELD(probe, table), FIELD(probe, first));

DEFINE_SCHEMA(branch, FIELD(branch, name), FIELD(branch, value), FIELD(branch, type),
              FIELD(branch, is_upvalue), FIELD(branch, handle), FIELD(branch, entry_count));

DEFINE_SCHEMA(sight, FIELD(sight, is_stopped), FIELD(sight, is_stepping), FIELD(sight, version),
              FIELD_LIST_OF(sight, stack, stack_frame), FIELD_LIST_OF(sight, variables, variable),
              FIELD_LIST_OF(sight, branches, branch), FIELD(sight, text), FIELD(sight, failed));
