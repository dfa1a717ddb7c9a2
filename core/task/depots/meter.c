#include "core/task/depots/meter.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "storage/telemetry/counters.h"
#include "storage/telemetry/recorder.h"

#include <math.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

static struct meter *meter_of(struct depot *depot) {
    return CONTAINER_OF(depot, struct meter, depot);
}

static bool put(struct depot *depot, struct chunk_name name, struct slice bytes,
                struct error *err) {
    struct meter *meter = meter_of(depot);
    meter->measures.written_bytes += bytes.size;
    return meter->other->put(meter->other, name, bytes, err);
}

static struct fetch *fetch_from(struct meter *meter, uint32_t holder, uint64_t start_ns) {
    const struct text_list *names = &meter->assignment->names;
    struct fetch_list *fetches = &meter->measures.fetches;
    size_t slot = MIN(holder, names->count);
    while (meter->fetch_of_holder.count <= slot) {
        LIST_PUSH_IN(meter->arena, &meter->fetch_of_holder, 0);
    }
    uint64_t *number = &meter->fetch_of_holder.items[slot];
    if (!*number) {
        const char *name = slot < names->count ? names->items[slot] : "(storage)";
        LIST_PUSH_IN(meter->arena, fetches, (struct fetch){.holder = name, .start_ns = start_ns});
        *number = fetches->count;
    }
    return &fetches->items[*number - 1];
}

static bool get(struct depot *depot, uint32_t holder, struct chunk_name name, struct slice *bytes,
                struct error *err) {
    struct meter *meter = meter_of(depot);
    uint64_t start_ns = clock_steady_ns();
    bool ok = meter->other->get(meter->other, holder, name, bytes, err);
    if (holder == DEPOT_SELF) return ok; /* That is its own spill. */
    struct fetch *fetch = fetch_from(meter, holder, start_ns);
    fetch->waited_ns += clock_steady_ns() - start_ns;
    fetch->bytes += ok ? bytes->size : 0;
    fetch->latest_output = MAX(fetch->latest_output, name.output);
    return ok;
}

static void reject(struct depot *depot, uint64_t output) {
    struct depot *other = meter_of(depot)->other;
    other->reject(other, output);
}

static void drop(struct depot *depot, uint64_t output, uint32_t run) {
    struct depot *other = meter_of(depot)->other;
    other->drop(other, output, run);
}

static void expect(struct depot *depot, uint32_t holder, struct chunk_name name) {
    struct depot *other = meter_of(depot)->other;
    other->expect(other, holder, name);
}

void meter_init(struct meter *meter, struct depot *other) {
    *meter = (struct meter){
        .depot = {.put = put, .get = get, .reject = reject, .drop = drop, .expect = expect},
        .other = other,
        .is_on = recording_is_on(),
    };
}

static uint64_t nanoseconds_of(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

/* The process does nothing between attempts, so all since the last one belongs to this one. */
static void take_times(struct meter *meter) {
    struct rusage own, commands;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &commands);
    double queued_ns = process_times_read((uint32_t)getpid()).queued_ns;
    struct meter_times before = meter->times;
    meter->times = (struct meter_times){
        .user_ns = nanoseconds_of(own.ru_utime) + nanoseconds_of(commands.ru_utime),
        .system_ns = nanoseconds_of(own.ru_stime) + nanoseconds_of(commands.ru_stime),
        .queued_ns = isnan(queued_ns) ? before.queued_ns : (uint64_t)queued_ns,
    };
    meter->measures.user_ns = meter->times.user_ns - before.user_ns;
    meter->measures.system_ns = meter->times.system_ns - before.system_ns;
    meter->measures.queued_ns = meter->times.queued_ns - before.queued_ns;
}

void meter_start(struct meter *meter, const struct assignment *assignment, struct arena *arena) {
    meter->assignment = assignment;
    meter->arena = arena;
    meter->measures = (struct measures){0};
    meter->fetch_of_holder = (struct number_list){0};
}

void meter_finish(struct meter *meter, struct channel *worker) {
    if (!meter->is_on) return;
    take_times(meter);
    channel_queue(worker, MESSAGE_MEASURES, &meter->measures);
}
