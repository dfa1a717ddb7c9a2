#include "core/task/parking.h"

enum { FULL_BYTES = 8 << 20, FULL_BAYS = 256 };

void parking_free(struct parking *parking) {
    LIST_EACH (bay, &parking->bays) buffer_free(&bay->records);
    LIST_FREE(&parking->bays);
    arena_free(&parking->arena);
    parking->bytes = 0;
}

static struct parking_bay *find_bay(const struct parking *parking, uint64_t signature) {
    LIST_EACH (bay, &parking->bays) {
        if (bay->batch.halt.signature == signature) return bay;
    }
    return NULL;
}

bool parking_wants_stack(const struct parking *parking, uint64_t signature) {
    if (number_list_has(&parking->assignment->sated_signatures, signature)) return false;
    const struct parking_bay *bay = find_bay(parking, signature);
    return !bay || bay->batch.count < SNAPSHOTS_AN_EVENT;
}

static void keep_snapshot(struct parking *parking, struct parking_bay *bay, const struct halt *halt,
                          uint64_t ordinal) {
    if (halt->variables.count == 0 || bay->batch.snapshots.count == SNAPSHOTS_AN_EVENT) return;
    struct snapshot snapshot = {ordinal, halt->variables};
    schema_copy(&snapshot_schema, &snapshot, &parking->arena, &snapshot);
    LIST_PUSH_IN(&parking->arena, &bay->batch.snapshots, snapshot);
}

static struct parking_bay *open_bay(struct parking *parking, const struct halt *halt) {
    struct parking_bay bay = {.batch.halt = *halt};
    bay.batch.halt.variables = (struct variable_list){0};
    if (number_list_has(&parking->assignment->known_signatures, halt->signature)) {
        bay.batch.halt.stack = (struct stack_frame_list){0};
    }
    schema_copy(&halt_schema, &bay.batch.halt, &parking->arena, &bay.batch.halt);
    LIST_PUSH(&parking->bays, bay);
    return &parking->bays.items[parking->bays.count - 1];
}

void parking_add(struct parking *parking, const struct halt *halt, struct parked_record record) {
    struct parking_bay *bay = find_bay(parking, halt->signature);
    if (!bay) bay = open_bay(parking, halt);
    if (!slice_equal(halt->message, bay->batch.halt.message)) record.message = halt->message;
    keep_snapshot(parking, bay, halt, record.ordinal);
    size_t before = bay->records.size;
    parked_append(&bay->records, &record);
    parking->bytes += bay->records.size - before;
    bay->batch.count++;
}

bool parking_is_full(const struct parking *parking) {
    return parking->bytes >= FULL_BYTES || parking->bays.count >= FULL_BAYS;
}

void parking_list(const struct parking *parking, struct arena *arena,
                  struct parked_batch_list *batches) {
    LIST_EACH (bay, &parking->bays) {
        struct parked_batch batch = bay->batch;
        batch.records = buffer_slice(&bay->records);
        LIST_PUSH_IN(arena, batches, batch);
    }
}
