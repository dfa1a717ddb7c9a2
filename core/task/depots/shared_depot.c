#include "core/task/depots/shared_depot.h"

#include "core/base/memory.h"
#include "core/task/depots/carry.h"
#include "storage/parcel/reader.h"

#include <sys/param.h>

enum { READING_SHARE_OF_MEMORY = 8, WRITING_SHARE_OF_MEMORY = 2 };

static struct shared_depot *shared_of(struct depot *depot) {
    return CONTAINER_OF(depot, struct shared_depot, depot);
}

static bool put(struct depot *depot, struct chunk_name name, struct slice bytes,
                struct error *err) {
    struct depot *other = shared_of(depot)->other;
    return other->put(other, name, bytes, err);
}

static void reject(struct depot *depot, uint64_t output) {
    struct depot *other = shared_of(depot)->other;
    other->reject(other, output);
}

static void drop(struct depot *depot, uint64_t output, uint32_t run) {
    struct depot *other = shared_of(depot)->other;
    other->drop(other, output, run);
}

static void expect(struct depot *depot, uint32_t holder, struct chunk_name name) {
    struct shared_depot *shared = shared_of(depot);
    if (holder != DEPOT_SHARED) {
        shared->other->expect(shared->other, holder, name);
    } else if (name.index == 0) {
        LIST_PUSH(&shared->openings, name);
    }
}

static void fetch_openings(struct shared_depot *shared, struct chunk_name needed) {
    size_t count = MIN(shared->openings.count - shared->next_opening, PARCELS_SIDE_BY_SIDE);
    if (count == 0) return;
    const struct chunk_name *next = &shared->openings.items[shared->next_opening];
    if (!chunk_names_equal(*next, needed)) return;
    if (count > 1) parcel_reader_fetch(shared->reader, next, count);
    shared->next_opening += count;
}

/* The wait for storage is no fault of the record that is running. */
static bool read_chunk(struct shared_depot *shared, struct chunk_name name, struct slice *bytes,
                       struct error *err) {
    shared->cursor->is_queuing = true;
    fetch_openings(shared, name);
    bool ok = parcel_reader_get(shared->reader, name, bytes, err);
    shared->cursor->is_queuing = false;
    return ok;
}

static bool get(struct depot *depot, uint32_t holder, struct chunk_name name, struct slice *bytes,
                struct error *err) {
    struct shared_depot *shared = shared_of(depot);
    if (holder != DEPOT_SHARED) return shared->other->get(shared->other, holder, name, bytes, err);
    if (!read_chunk(shared, name, bytes, err)) {
        error_format(&shared->obstacle, "cannot fetch partitions: %s", err->message);
        return false;
    }
    if (bytes->size > 0) return true;
    reject(depot, name.output);
    return error_set(err, "a partition is missing from the shared folder, or damaged");
}

void shared_depot_init(struct shared_depot *shared, struct depot *other, struct cursor *cursor) {
    *shared = (struct shared_depot){
        .depot = {.put = put, .get = get, .reject = reject, .drop = drop, .expect = expect},
        .other = other,
        .cursor = cursor,
    };
}

void shared_depot_free(struct shared_depot *shared) {
    parcel_reader_close(shared->reader);
    LIST_FREE(&shared->openings);
}

void shared_depot_start(struct shared_depot *shared, const struct assignment *assignment) {
    if (!*assignment->shared_folder) return;
    if (!shared->reader) {
        shared->reader = parcel_reader_open(
            assignment->shared_folder, assignment->settings.memory_bytes / READING_SHARE_OF_MEMORY);
    }
    size_t runs = 0;
    LIST_EACH (feed, &assignment->feeds) runs += feed->run_count;
    parcel_reader_plan(shared->reader, runs);
    shared->openings.count = shared->next_opening = 0;
    shared->obstacle.message[0] = '\0';
}

static void report_obstacle(const struct shared_depot *shared, struct report *report) {
    *report = (struct report){.outcome = ATTEMPT_BLOCKED, .obstacle = shared->obstacle.message};
}

void shared_depot_review(const struct shared_depot *shared, struct report *report) {
    if (*shared->obstacle.message) report_obstacle(shared, report);
}

void shared_depot_keep(struct shared_depot *shared, const struct assignment *assignment,
                       struct channel *worker, struct report *report) {
    if (!*assignment->shared_folder || report->outcome != ATTEMPT_DONE || report->run_count == 0) {
        return;
    }
    size_t memory_bytes = assignment->settings.memory_bytes / WRITING_SHARE_OF_MEMORY;
    shared->cursor->is_queuing = true;
    report->is_kept = carry_output(worker, assignment->attempt, assignment->shared_folder,
                                   memory_bytes, &shared->obstacle) == CARRY_DONE;
    shared->cursor->is_queuing = false;
    if (report->is_kept) return;
    error_format_prefix(&shared->obstacle, "cannot keep partitions");
    report_obstacle(shared, report);
}
