#include "core/net/messages/evaluating.h"

DEFINE_SCHEMA(eval_request, FIELD(eval_request, nodes), FIELD(eval_request, code),
              FIELD(eval_request, question));

DEFINE_SCHEMA(evaluation_order, FIELD(evaluation_order, code), FIELD(evaluation_order, question),
              FIELD(evaluation_order, node), FIELD(evaluation_order, is_run_wide),
              FIELD(evaluation_order, master_address),
              FIELD_STRUCT_OF(evaluation_order, version, version),
              FIELD_STRUCT_OF(evaluation_order, settings, settings),
              FIELD(evaluation_order, memory));

DEFINE_SCHEMA(evaluation, FIELD(evaluation, node), FIELD(evaluation, printed),
              FIELD(evaluation, failed), FIELD(evaluation, text), FIELD(evaluation, values),
              FIELD_LIST(evaluation, notes), FIELD_LIST(evaluation, overrides),
              FIELD(evaluation, memory));

DEFINE_SCHEMA(outcomes_request, FIELD(outcomes_request, wait_ms),
              FIELD(outcomes_request, interrupts));

DEFINE_SCHEMA(outcomes_reply, FIELD(outcomes_reply, is_complete),
              FIELD_LIST_OF(outcomes_reply, evaluations, evaluation));

DEFINE_SCHEMA(setting_change, FIELD(setting_change, setting), FIELD(setting_change, number),
              FIELD(setting_change, rate), FIELD(setting_change, text),
              FIELD_LIST(setting_change, libs),
              FIELD_STRUCT_OF(setting_change, entry, environment_entry));

DEFINE_SCHEMA(secrets_request, FIELD_LIST_OF(secrets_request, secrets, secret));
