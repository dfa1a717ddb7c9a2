#include "core/net/messages/pledge.h"

DEFINE_SCHEMA(pledge, FIELD_STRUCT_OF(pledge, report, report),
              FIELD_STRUCT_OF(pledge, site, commit_site), FIELD(pledge, phase),
              FIELD(pledge, split), FIELD(pledge, batch), FIELD(pledge, version));
