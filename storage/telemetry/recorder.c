#include "storage/telemetry/recorder.h"

#include "core/base/clock.h"
#include "core/base/memory.h"

#include <stdio.h>
#include <sys/param.h>

enum { BATCH_BYTES = 256 << 10 };

struct recorder {
    struct arena arena;
    struct telemetry_place place;
    struct telemetry_writer *writer;
    struct buffer pending[TELEMETRY_STORED_COUNT];
    bool has_changed[TELEMETRY_STORED_COUNT];
    uint64_t last_stamp_us;
    uint64_t logged_lines;
    bool has_complained;
};

bool recording_is_on(void) {
    static enum { UNKNOWN, ON, OFF } choice;
    if (choice == UNKNOWN) choice = strcmp(getenv("DARN_TRACES") ?: "", "off") == 0 ? OFF : ON;
    return choice == ON;
}

struct recorder *recorder_open(const struct telemetry_place *place) {
    struct recorder *recorder = memory_zeroed(1, sizeof *recorder);
    recorder->place = telemetry_place_copy(place, &recorder->arena);
    return recorder;
}

void recorder_close(struct recorder *recorder) {
    if (!recorder) return;
    recorder_flush(recorder);
    telemetry_writer_close(recorder->writer);
    for (size_t table = 0; table < TELEMETRY_STORED_COUNT; table++) {
        buffer_free(&recorder->pending[table]);
    }
    arena_free(&recorder->arena);
    free(recorder);
}

const struct telemetry_place *recorder_place(const struct recorder *recorder) {
    return &recorder->place;
}

static void complain(struct recorder *recorder, const struct error *err) {
    if (!recorder->has_complained) {
        fprintf(stderr, "darn: %s goes on without some traces: %s\n", recorder->place.node,
                err->message);
    }
    recorder->has_complained = true;
}

static bool open_writer(struct recorder *recorder) {
    struct error err;
    if (!recording_is_on()) return false;
    if (!recorder->writer) recorder->writer = telemetry_writer_open(&recorder->place, &err);
    if (!recorder->writer) complain(recorder, &err);
    return recorder->writer != NULL;
}

void recorder_flush(struct recorder *recorder) {
    struct telemetry_batch batches[TELEMETRY_STORED_COUNT];
    size_t count = 0;
    recorder->last_stamp_us = MAX(recorder->last_stamp_us + 1, clock_wall_us());
    for (enum telemetry_table table = 0; table < TELEMETRY_STORED_COUNT; table++) {
        if (!recorder->has_changed[table]) continue;
        batches[count++] = (struct telemetry_batch){table, recorder->last_stamp_us,
                                                    buffer_slice(&recorder->pending[table])};
        recorder->pending[table].size = 0;
        recorder->has_changed[table] = false;
    }
    struct error err;
    if (count > 0 && open_writer(recorder) &&
        !telemetry_writer_add(recorder->writer, batches, count, &err)) {
        complain(recorder, &err);
    }
}

struct telemetry_writer *recorder_store(struct recorder *recorder) {
    recorder_flush(recorder);
    open_writer(recorder);
    return recorder->writer;
}

struct buffer *recorder_rows(struct recorder *recorder, enum telemetry_table table) {
    if (recorder->pending[table].size >= BATCH_BYTES &&
        telemetry_layouts[table].keeping == TELEMETRY_KEEPS_ALL) {
        recorder_flush(recorder);
    }
    recorder->has_changed[table] = true;
    return &recorder->pending[table];
}

void recorder_clear(struct recorder *recorder, enum telemetry_table table) {
    recorder_rows(recorder, table)->size = 0;
}

void recorder_log(struct recorder *recorder, const char *file, struct slice lines) {
    if (lines.size == 0) return;
    RECORD(recorder, TELEMETRY_LOG, point_text(file), point_int(recorder->logged_lines + 1),
           point_int(clock_wall_ms()), point_null(), point_bytes(lines));
    for (; lines.size > 0; recorder->logged_lines++) slice_take_line(&lines);
}
