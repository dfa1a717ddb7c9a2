#include "core/node/worker/tracer.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/node/telemetry/inventory.h"
#include "core/node/telemetry/monitor.h"
#include "core/node/telemetry/trace.h"
#include "storage/telemetry/counters.h"

#include <sys/param.h>

static const char *const OUTCOMES[] = {
    [ATTEMPT_DONE] = "done",         [ATTEMPT_ABANDONED] = "abandoned",
    [ATTEMPT_CRASHED] = "crashed",   [ATTEMPT_FAILED] = "failed",
    [ATTEMPT_STARVED] = "starved",   [ATTEMPT_BLOCKED] = "blocked",
    [ATTEMPT_SET_BACK] = "set back", [ATTEMPT_REFUSED] = "refused",
    [ATTEMPT_COMMITTED] = "done",    [ATTEMPT_UNCOMMITTED] = "uncommitted",
    [ATTEMPT_IN_DOUBT] = "in doubt",
};

/* In the units of the Attempt table. Until the executor sends its own, only what can be seen from
 * outside is known, and the rest is null. */
struct costs {
    struct datapoint cpu, system, queued, fetching, fetched, written;
};

struct open_attempt {
    uint64_t id; /* 0 while there is none. */
    struct short_text name, task, start;
    uint32_t phase, version;
    uint64_t start_us, start_ns; /* On the wall clock and on the steady one. */
    uint64_t records, parked;
    bool is_counted;                   /* Until then `records` is only its progress. */
    uint32_t steps;                    /* The operations that it has beside its start and end. */
    struct process_times times_before; /* The executor's. */
    struct costs costs;
    bool is_measured;
};

struct tracer {
    struct recorder *recorder;
    struct monitor *monitor;
    struct inventory inventory;
    struct child *executor;
    struct open_attempt attempt;
    struct workload finished;
    struct arena arena;         /* Emptied for each attempt. */
    struct secret_list secrets; /* The latest attempt's. */
    bool keeps_printed;
};

static struct datapoint point_milliseconds(uint64_t microseconds) {
    return point_float((double)microseconds / 1000);
}

/* One reading of the wall clock serves a whole attempt, so that its parts stay in order. */
static uint64_t wall_us_at(const struct open_attempt *attempt, uint64_t steady_ns) {
    return attempt->start_us + (MAX(steady_ns, attempt->start_ns) - attempt->start_ns) / 1000;
}

static void record_running(struct tracer *tracer) {
    const struct open_attempt *attempt = &tracer->attempt;
    recorder_clear(tracer->recorder, TELEMETRY_RUNNING);
    if (!attempt->id) return;
    RECORD(tracer->recorder, TELEMETRY_RUNNING, point_text(attempt->name.text),
           point_text(attempt->task.text), point_text(phase_name(attempt->phase)),
           point_int(attempt->version), point_milliseconds(attempt->start_us),
           point_float(milliseconds_of_ns(clock_steady_ns() - attempt->start_ns)),
           point_int(attempt->records), attempt->costs.cpu, attempt->costs.queued);
}

void tracer_look(struct tracer *tracer) {
    if (!tracer) return;
    struct open_attempt *attempt = &tracer->attempt;
    if (!tracer->executor || !attempt->id || attempt->is_measured) return;
    if (!attempt->is_counted) attempt->records = child_cursor(tracer->executor)->records;
    struct process_times times = process_times_read(child_pid(tracer->executor));
    attempt->costs.cpu = point_float((times.running_ns - attempt->times_before.running_ns) / 1e6);
    attempt->costs.queued = point_float((times.queued_ns - attempt->times_before.queued_ns) / 1e6);
}

static struct workload read_workload(void *owner) {
    struct tracer *tracer = owner;
    struct workload workload = tracer->finished;
    if (tracer->executor) workload.executor_pid = child_pid(tracer->executor);
    if (!tracer->attempt.id) return workload;
    tracer_look(tracer);
    record_running(tracer);
    workload.busy_ns += clock_steady_ns() - tracer->attempt.start_ns;
    workload.records += tracer->attempt.records;
    return workload;
}

struct tracer *tracer_open(uv_loop_t *loop, struct recorder *recorder, const char *folder,
                           const struct text_list *labels) {
    if (!recording_is_on()) return NULL;
    struct tracer *tracer = memory_zeroed(1, sizeof *tracer);
    tracer->recorder = recorder;
    tracer->monitor = monitor_open(loop, recorder, folder, read_workload, tracer);
    inventory_take(&tracer->inventory, recorder, labels);
    record_running(tracer);
    return tracer;
}

void tracer_close(struct tracer *tracer) {
    if (!tracer) return;
    if (tracer->attempt.id) tracer_end(tracer, &(struct report){.outcome = ATTEMPT_ABANDONED});
    monitor_close(tracer->monitor);
    inventory_free(&tracer->inventory);
    arena_free(&tracer->arena);
    free(tracer);
}

void tracer_watch(struct tracer *tracer, struct child *executor) {
    if (!tracer) return;
    tracer->executor = executor;
    tracer->attempt.times_before = (struct process_times){0, 0};
}

static void take_settings(struct tracer *tracer, const struct settings *settings) {
    arena_reset(&tracer->arena);
    tracer->secrets = (struct secret_list){0};
    LIST_EACH (secret, &settings->secrets) {
        struct secret copy;
        schema_copy(&secret_schema, secret, &tracer->arena, &copy);
        LIST_PUSH_IN(&tracer->arena, &tracer->secrets, copy);
    }
    tracer->keeps_printed = settings->log_level != LOG_QUIET;
    inventory_update(&tracer->inventory, tracer->recorder, settings);
}

void tracer_begin(struct tracer *tracer, const struct assignment *assignment) {
    if (!tracer) return;
    struct open_attempt *attempt = &tracer->attempt;
    *attempt = (struct open_attempt){
        .id = assignment->attempt,
        .name = trace_attempt_name(assignment->attempt),
        .task = trace_task_name(assignment->phase, assignment->split),
        .start = trace_step_name(assignment->attempt, "start"),
        .phase = assignment->phase,
        .version = assignment->version.number,
        .start_us = clock_wall_us(),
        .start_ns = clock_steady_ns(),
    };
    if (tracer->executor) attempt->times_before = process_times_read(child_pid(tracer->executor));
    take_settings(tracer, &assignment->settings);
    trace_record(tracer->recorder,
                 &(struct operation){attempt->task.text, attempt->start.text, "worker", "run start",
                                     NULL, attempt->start_us / 1000,
                                     trace_step_name(attempt->id, "schedule").text});
    record_running(tracer);
}

static struct operation record_step(struct tracer *tracer, const char *agent, const char *label,
                                    uint64_t steady_ns) {
    struct open_attempt *attempt = &tracer->attempt;
    struct operation step = {
        .task = attempt->task.text,
        .name = arena_format(&tracer->arena, "%s/%u", attempt->name.text, ++attempt->steps),
        .agent = agent,
        .label = label,
        .time_ms = wall_us_at(attempt, steady_ns) / 1000,
        .parent = attempt->start.text,
    };
    trace_record(tracer->recorder, &step);
    return step;
}

static void record_fetch(struct tracer *tracer, const struct fetch *fetch) {
    const struct open_attempt *attempt = &tracer->attempt;
    struct operation step = record_step(
        tracer, "worker", arena_format(&tracer->arena, "fetch %s", fetch->holder), fetch->start_ns);
    trace_link(tracer->recorder, &step, "data", trace_step_name(fetch->latest_output, "end").text);
    RECORD(tracer->recorder, TELEMETRY_FETCH, point_text(attempt->name.text),
           point_text(attempt->task.text), point_text(fetch->holder), point_int(step.time_ms),
           point_int(fetch->bytes), point_float(milliseconds_of_ns(fetch->waited_ns)));
}

static void record_spans(struct tracer *tracer, const struct span_total *total) {
    const struct open_attempt *attempt = &tracer->attempt;
    struct datapoint name = point_text(attempt->name.text), task = point_text(attempt->task.text);
    if (total->examples.count == 0) return;
    struct operation first =
        record_step(tracer, "job", arena_format(&tracer->arena, "span %s", total->name),
                    total->examples.items[0].start_ns);
    RECORD(tracer->recorder, TELEMETRY_SPAN_TOTAL, name, task, point_text(total->name),
           point_int(first.time_ms), point_int(total->calls),
           point_float(milliseconds_of_ns(total->total_ns)),
           point_float(milliseconds_of_ns(total->longest_ns)));
    LIST_EACH (span, &total->examples) {
        uint64_t start_us = wall_us_at(attempt, span->start_ns);
        uint64_t end_us = wall_us_at(attempt, span->start_ns + span->duration_ns);
        RECORD(tracer->recorder, TELEMETRY_SPAN, name, task, point_text(total->name),
               point_milliseconds(start_us), point_milliseconds(end_us - start_us));
    }
}

void tracer_take_measures(struct tracer *tracer, const struct measures *measures) {
    if (!tracer) return;
    uint64_t fetching_ns = 0, fetched_bytes = 0;
    LIST_EACH (fetch, &measures->fetches) {
        record_fetch(tracer, fetch);
        fetching_ns += fetch->waited_ns;
        fetched_bytes += fetch->bytes;
    }
    LIST_EACH (total, &measures->spans) record_spans(tracer, total);
    tracer->attempt.is_measured = true;
    tracer->attempt.costs = (struct costs){
        .cpu = point_float(milliseconds_of_ns(measures->user_ns + measures->system_ns)),
        .system = point_float(milliseconds_of_ns(measures->system_ns)),
        .queued = point_float(milliseconds_of_ns(measures->queued_ns)),
        .fetching = point_float(milliseconds_of_ns(fetching_ns)),
        .fetched = point_int(fetched_bytes),
        .written = point_int(measures->written_bytes),
    };
}

void tracer_take_counts(struct tracer *tracer, const struct report *report) {
    if (!tracer || tracer->attempt.is_counted) return;
    struct open_attempt *attempt = &tracer->attempt;
    attempt->is_counted = true;
    attempt->records = report->done + report->filtered;
    LIST_EACH (batch, &report->parked) attempt->parked += batch->count;
    LIST_EACH (counter, &report->counters) {
        RECORD(tracer->recorder, TELEMETRY_COUNTER, point_text(attempt->name.text),
               point_text(attempt->task.text), point_text(counter->name),
               point_int(clock_wall_ms()), point_int((uint64_t)counter->value));
    }
}

static void record_attempt(struct tracer *tracer, enum attempt_outcome outcome, uint64_t end_us) {
    const struct open_attempt *attempt = &tracer->attempt;
    const struct costs *costs = &attempt->costs;
    RECORD(tracer->recorder, TELEMETRY_ATTEMPT, point_text(attempt->name.text),
           point_text(attempt->task.text), point_text(phase_name(attempt->phase)),
           point_int(attempt->version), point_text(OUTCOMES[outcome]),
           point_milliseconds(attempt->start_us), point_milliseconds(end_us),
           point_milliseconds(end_us - attempt->start_us), point_int(attempt->records),
           point_int(attempt->parked), costs->cpu, costs->system, costs->queued, costs->fetching,
           costs->fetched, costs->written);
}

void tracer_end(struct tracer *tracer, const struct report *report) {
    if (!tracer) return;
    struct open_attempt *attempt = &tracer->attempt;
    uint64_t end_ns = clock_steady_ns(), end_us = wall_us_at(attempt, end_ns);
    if (report->outcome == ATTEMPT_DONE) tracer_take_counts(tracer, report);
    trace_record(tracer->recorder,
                 &(struct operation){attempt->task.text, trace_step_name(attempt->id, "end").text,
                                     "worker", "run end", "master", end_us / 1000,
                                     attempt->start.text});
    record_attempt(tracer, report->outcome, end_us);
    tracer->finished.busy_ns += end_ns - attempt->start_ns;
    tracer->finished.records += attempt->records;
    attempt->id = 0;
    record_running(tracer);
}

void tracer_take_printed(struct tracer *tracer, struct slice lines) {
    if (!tracer || !tracer->keeps_printed) return;
    struct arena arena = {0};
    recorder_log(tracer->recorder, "job", secrets_mask(&tracer->secrets, lines, &arena));
    arena_free(&arena);
}
