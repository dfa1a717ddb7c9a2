#include "core/model/span.h"

DEFINE_SCHEMA(span, FIELD(span, start_ns), FIELD(span, duration_ns));

DEFINE_SCHEMA(span_total, FIELD(span_total, name), FIELD(span_total, calls),
              FIELD(span_total, total_ns), FIELD(span_total, longest_ns),
              FIELD_LIST_OF(span_total, examples, span));
