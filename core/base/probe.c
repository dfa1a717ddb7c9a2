#include "core/base/probe.h"

DEFINE_SCHEMA(probe, FIELD(probe, verb), FIELD(probe, frame), FIELD(probe, text));

DEFINE_SCHEMA(sight, FIELD(sight, is_stopped), FIELD(sight, is_stepping), FIELD(sight, version),
              FIELD_LIST_OF(sight, stack, stack_frame), FIELD_LIST_OF(sight, variables, variable),
              FIELD(sight, text), FIELD(sight, failed));
