#include "core/model/shape/stage.h"

DEFINE_SCHEMA(function_digest, FIELD(function_digest, code), FIELD(function_digest, text));

DEFINE_SCHEMA(stage_shape, FIELD(stage_shape, lacks_map), FIELD(stage_shape, combiner),
              FIELD_STRUCT_OF(stage_shape, combine, function_digest),
              FIELD_STRUCT_OF(stage_shape, order_by, function_digest),
              FIELD(stage_shape, has_order), FIELD(stage_shape, top), FIELD(stage_shape, is_join),
              FIELD(stage_shape, reducer), FIELD(stage_shape, has_finish),
              FIELD(stage_shape, code));
