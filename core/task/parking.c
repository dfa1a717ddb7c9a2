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

bool parking_knows(const struct parking *parking, uint64_t signature) {
    return find_bay(parking, signature) != NULL;
}

static struct parking_bay *open_bay(struct parking *parking, const struct halt *halt) {
    struct parking_bay bay = {0};
    schema_copy(&halt_schema, halt, &parking->arena, &bay.batch.halt);
    LIST_PUSH(&parking->bays, bay);
    return &parking->bays.items[parking->bays.count - 1];
}

void parking_add(struct parking *parking, const struct halt *halt, struct parked_record record) {
    struct parking_bay *bay = find_bay(parking, halt->signature);
    if (!bay) bay = open_bay(parking, halt);
    if (!slice_equal(halt->message, bay->batch.halt.message)) record.message = halt->message;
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
