#include "core/net/messages/porting.h"

DEFINE_SCHEMA(carry_order, FIELD(carry_order, address), FIELD(carry_order, patience_ms),
              FIELD(carry_order, output), FIELD(carry_order, folder));

DEFINE_SCHEMA(sweep_order, FIELD(sweep_order, folder),
              FIELD_STRUCT_OF(sweep_order, settings, settings), FIELD_LIST(sweep_order, spared),
              FIELD(sweep_order, first_unknown), FIELD_LIST(sweep_order, expected));

DEFINE_SCHEMA(porter_report, FIELD(porter_report, obstacle), FIELD(porter_report, blames_worker),
              FIELD_LIST(porter_report, lost));
