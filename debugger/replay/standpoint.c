#include "debugger/replay/standpoint.h"

DEFINE_SCHEMA(standpoint, FIELD(standpoint, standing), FIELD(standpoint, fidelity),
              FIELD(standpoint, reason), FIELD_STRUCT_OF(standpoint, halt, halt),
              FIELD(standpoint, version), FIELD(standpoint, breakpoint),
              FIELD(standpoint, has_record), FIELD_STRUCT_OF(standpoint, record, event_record),
              FIELD(standpoint, number), FIELD_LIST(standpoint, c_modules));
