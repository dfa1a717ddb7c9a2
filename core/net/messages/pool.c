#include "core/net/messages/pool.h"

DEFINE_SCHEMA(enlistment, FIELD(enlistment, name), FIELD(enlistment, instance),
              FIELD_LIST(enlistment, workers), FIELD_LIST(enlistment, labels),
              FIELD(enlistment, has_logs));

DEFINE_SCHEMA(demand, FIELD(demand, run), FIELD(demand, token), FIELD(demand, wants_workers),
              FIELD(demand, is_working));

DEFINE_SCHEMA(roster, FIELD(roster, home), FIELD_LIST_OF(roster, runs, demand),
              FIELD_LIST(roster, finished));
