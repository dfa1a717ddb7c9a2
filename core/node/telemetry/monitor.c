#include "core/node/telemetry/monitor.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "storage/telemetry/counters.h"

#include <sys/param.h>
#include <unistd.h>

/* A job that ends before the first tick pays nothing. The interval then starts short, so that a
 * brief run has samples too. */
enum { FIRST_TICK_MS = 50, TICK_MS = 250 };
enum { FIRST_INTERVAL_MS = 125, BUSY_INTERVAL_MS = 1000, IDLE_INTERVAL_MS = 5000 };

struct reading {
    uint64_t time_ns, wall_ms;
    struct host_counts host;
    struct workload workload;
    struct process_times own, executor;
};

struct monitor {
    uv_timer_t timer;
    struct recorder *recorder;
    char *folder;
    workload_reader *read_workload;
    void *owner;
    double megahertz;
    struct reading last;
    uint64_t last_ms;     /* On the loop's clock. */
    uint64_t interval_ms; /* While busy; 0 before the first reading. */
};

static struct reading take_reading(const struct monitor *monitor, struct workload workload) {
    struct reading reading = {clock_steady_ns(),
                              clock_wall_ms(),
                              host_counts_read(monitor->folder),
                              workload,
                              process_times_read((uint32_t)getpid()),
                              {0, 0}};
    if (workload.executor_pid) reading.executor = process_times_read(workload.executor_pid);
    return reading;
}

/* A count can fall, as when a network device goes. */
static struct datapoint rise(double before, double now, double per) {
    return point_float(now < before ? 0 : (now - before) / per);
}

static void record_host(const struct monitor *monitor, const struct reading *reading) {
    const struct host_counts *last = &monitor->last.host, *now = &reading->host;
    double percent = (now->all_ticks - last->all_ticks) / 100;
    double second = (double)(reading->time_ns - monitor->last.time_ns) / 1e9;
    RECORD(monitor->recorder, TELEMETRY_RESOURCE, point_int(reading->wall_ms),
           point_float(monitor->megahertz), rise(last->user_ticks, now->user_ticks, percent),
           rise(last->system_ticks, now->system_ticks, percent),
           rise(last->idle_ticks, now->idle_ticks, percent),
           rise(last->io_wait_ticks, now->io_wait_ticks, percent), point_float(now->load1),
           point_float(now->load5), point_float(now->memory_size_bytes),
           point_float(now->memory_active_bytes), point_float(now->memory_available_bytes),
           rise(last->swapped_in_bytes, now->swapped_in_bytes, second),
           rise(last->swapped_out_bytes, now->swapped_out_bytes, second),
           rise(last->read_bytes, now->read_bytes, second),
           rise(last->written_bytes, now->written_bytes, second), point_float(now->disk_size_bytes),
           point_float(now->disk_free_bytes), point_float(now->swap_used_bytes),
           rise(last->sent_bytes, now->sent_bytes, second),
           rise(last->received_bytes, now->received_bytes, second));
}

static struct datapoint resident_bytes(uint32_t executor_pid) {
    double bytes = process_resident_bytes((uint32_t)getpid()) +
                   (executor_pid ? process_resident_bytes(executor_pid) : 0);
    return isnan(bytes) ? point_null() : point_int((uint64_t)bytes);
}

static void record_usage(const struct monitor *monitor, const struct reading *now) {
    struct reading last = monitor->last;
    if (last.workload.executor_pid != now->workload.executor_pid) {
        last.executor = (struct process_times){0, 0};
    }
    double elapsed_ns = (double)(now->time_ns - last.time_ns), percent = elapsed_ns / 100;
    RECORD(monitor->recorder, TELEMETRY_USAGE, point_int(now->wall_ms),
           point_float(MIN(100, (double)(now->workload.busy_ns - last.workload.busy_ns) / percent)),
           rise(last.own.running_ns + last.executor.running_ns,
                now->own.running_ns + now->executor.running_ns, percent),
           rise(last.executor.queued_ns, now->executor.queued_ns, percent),
           resident_bytes(now->workload.executor_pid),
           rise((double)last.workload.records, (double)now->workload.records, elapsed_ns / 1e9));
}

static void sample(struct monitor *monitor, struct workload workload) {
    struct reading reading = take_reading(monitor, workload);
    if (monitor->interval_ms) {
        record_host(monitor, &reading);
        if (monitor->read_workload) record_usage(monitor, &reading);
        monitor->interval_ms = MIN(2 * monitor->interval_ms, BUSY_INTERVAL_MS);
    } else {
        monitor->megahertz = host_megahertz();
        monitor->interval_ms = FIRST_INTERVAL_MS;
    }
    monitor->last = reading;
    monitor->last_ms = uv_now(monitor->timer.loop);
}

static void on_tick(uv_timer_t *timer) {
    struct monitor *monitor = timer->data;
    struct workload workload = {0};
    if (monitor->read_workload) workload = monitor->read_workload(monitor->owner);
    bool has_settled = monitor->interval_ms == BUSY_INTERVAL_MS &&
                       workload.busy_ns == monitor->last.workload.busy_ns;
    uint64_t interval_ms = has_settled ? IDLE_INTERVAL_MS : monitor->interval_ms;
    if (uv_now(timer->loop) - monitor->last_ms >= interval_ms) sample(monitor, workload);
    recorder_flush(monitor->recorder);
    uv_timer_start(timer, on_tick, MIN(monitor->interval_ms, TICK_MS), 0);
}

struct monitor *monitor_open(uv_loop_t *loop, struct recorder *recorder, const char *folder,
                             workload_reader *read_workload, void *owner) {
    struct monitor *monitor = memory_zeroed(1, sizeof *monitor);
    *monitor = (struct monitor){.recorder = recorder,
                                .folder = memory_copy_text(folder),
                                .read_workload = read_workload,
                                .owner = owner};
    uv_timer_init(loop, &monitor->timer);
    monitor->timer.data = monitor;
    if (recording_is_on()) uv_timer_start(&monitor->timer, on_tick, FIRST_TICK_MS, 0);
    return monitor;
}

static void free_monitor(uv_handle_t *timer) {
    struct monitor *monitor = timer->data;
    free(monitor->folder);
    free(monitor);
}

/* The executor has gone by now, so the last sample is of the host alone. */
void monitor_close(struct monitor *monitor) {
    if (monitor->interval_ms && uv_now(monitor->timer.loop) - monitor->last_ms >= FIRST_TICK_MS) {
        struct reading reading = take_reading(monitor, (struct workload){0});
        record_host(monitor, &reading);
    }
    uv_close((uv_handle_t *)&monitor->timer, free_monitor);
}
