#include "core/model/halt.h"

#include <xxhash.h>

DEFINE_SCHEMA(stack_frame, FIELD(stack_frame, file), FIELD(stack_frame, line),
              FIELD(stack_frame, function));

DEFINE_SCHEMA(variable, FIELD(variable, frame), FIELD(variable, name), FIELD(variable, is_upvalue),
              FIELD(variable, value));

DEFINE_SCHEMA(halt, FIELD(halt, kind), FIELD(halt, site), FIELD(halt, signature),
              FIELD(halt, message), FIELD_LIST_OF(halt, stack, stack_frame),
              FIELD_LIST_OF(halt, variables, variable));

DEFINE_SCHEMA(counter, FIELD(counter, name), FIELD(counter, value));

const char *halt_kind_name(enum halt_kind kind) {
    switch (kind) {
    case HALT_ERROR: return "error";
    case HALT_TIMEOUT: return "timeout";
    case HALT_MEMORY: return "memory";
    case HALT_CRASH: return "crash";
    case HALT_INPUT: return "input";
    case HALT_BREAKPOINT: return "breakpoint";
    case HALT_UNJOURNALLED: return "unjournalled";
    case HALT_TABLE: return "output";
    }
    return "unknown";
}

const char *site_name(enum site site) {
    switch (site) {
    case SITE_LOAD: return "load";
    case SITE_SETUP: return "setup";
    case SITE_MAP: return "map";
    case SITE_COMBINE: return "combine";
    case SITE_REDUCE: return "reduce";
    case SITE_FINISH: return "finish";
    case SITE_TEARDOWN: return "teardown";
    case SITE_ORDER: return "order_by";
    case SITE_TABLE: return "table";
    }
    return "unknown";
}

struct halt halt_without_stack(enum halt_kind kind, enum site site, const char *label,
                               const char *message) {
    return (struct halt){
        .kind = kind,
        .site = site,
        .signature = XXH3_64bits_withSeed(label, strlen(label), (uint64_t)kind << 8 | site),
        .message = slice_of_text(message),
    };
}
