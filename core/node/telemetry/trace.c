#include "core/node/telemetry/trace.h"

#include "core/model/phase.h"

#include <stdio.h>

struct short_text trace_task_name(uint32_t phase, uint32_t split) {
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%s %u", phase_name(phase), split + 1);
    return name;
}

/* Its upper half is the master's epoch. */
struct short_text trace_attempt_name(uint64_t attempt) {
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%u-%u", (uint32_t)(attempt >> 32), (uint32_t)attempt);
    return name;
}

struct short_text trace_step_name(uint64_t attempt, const char *step) {
    struct short_text name = trace_attempt_name(attempt);
    size_t length = strlen(name.text);
    snprintf(name.text + length, sizeof name.text - length, "/%s", step);
    return name;
}

void trace_record(struct recorder *recorder, const struct operation *operation) {
    RECORD(recorder, TELEMETRY_TRACE_TASK, point_text(operation->task), point_text(operation->name),
           point_text(recorder_place(recorder)->node), point_text(operation->next_host ?: ""),
           point_text(operation->agent), point_text(operation->label),
           point_int(operation->time_ms));
    trace_link(recorder, operation, "next", operation->parent);
}

void trace_link(struct recorder *recorder, const struct operation *operation, const char *type,
                const char *parent) {
    RECORD(recorder, TELEMETRY_TRACE_EDGE, point_text(operation->task), point_text(operation->name),
           point_text(type), point_text(parent));
}
