#include "core/model/breakpoint.h"

DEFINE_SCHEMA(breakpoint, FIELD(breakpoint, id), FIELD(breakpoint, file), FIELD(breakpoint, line),
              FIELD(breakpoint, condition), FIELD(breakpoint, record_condition),
              FIELD(breakpoint, log), FIELD(breakpoint, hit_limit), FIELD(breakpoint, hits),
              FIELD(breakpoint, pauses), FIELD(breakpoint, is_in_code));
