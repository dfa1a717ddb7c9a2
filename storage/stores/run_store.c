#include "storage/stores/run_store.h"

#include "core/base/memory.h"
#include "core/net/messages/debugging.h"
#include "core/net/messages/pledge.h"
#include "core/sched/sched.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>

enum { RUN_STORE_FORMAT = 4 };

DEFINE_SCHEMA(standing, FIELD(standing, epoch), FIELD(standing, worker_count),
              FIELD(standing, paused), FIELD(standing, cancelled), FIELD(standing, in_outage),
              FIELD(standing, hold_reason), FIELD_LIST(standing, given_secrets),
              FIELD(standing, commit_token), FIELD(standing, published), FIELD(standing, failure),
              FIELD(standing, ended_ms), FIELD(standing, printed_bytes),
              FIELD(standing, guarded_formulas), FIELD(standing, last_breakpoint),
              FIELD(standing, last_journal), FIELD(standing, load_permit),
              FIELD(standing, load_round), FIELD(standing, load_may_commit), FIELD(standing, port),
              FIELD_LIST(standing, phases_with_effects));

DEFINE_SCHEMA(guest_row, FIELD(guest_row, name), FIELD(guest_row, is_gone));

DEFINE_SCHEMA(stretch_counts, FIELD_LIST_OF(stretch_counts, counters, counter));

DEFINE_SCHEMA(event, FIELD(event, id), FIELD(event, phase), FIELD(event, version),
              FIELD_STRUCT_OF(event, halt, halt), FIELD(event, hits), FIELD(event, captured_hits));

DEFINE_SCHEMA(blob, FIELD(blob, bytes));

static const struct schema *const SCHEMAS[] = {
    [TABLE_RUN] = &run_schema,           [TABLE_INPUT] = &run_input_schema,
    [TABLE_STANDING] = &standing_schema, [TABLE_VERSIONS] = &version_schema,
    [TABLE_STRETCHES] = &stretch_schema, [TABLE_COUNTS] = &stretch_counts_schema,
    [TABLE_BATCHES] = &batch_schema,     [TABLE_PARKED] = &parked_batch_schema,
    [TABLE_EVENTS] = &event_schema,      [TABLE_JOURNALS] = &blob_schema,
    [TABLE_SAMPLES] = &sample_schema,    [TABLE_BREAKPOINTS] = &breakpoint_schema,
    [TABLE_HITS] = &incident_schema,     [TABLE_MEMORIES] = &blob_schema,
    [TABLE_PLEDGES] = &pledge_schema,    [TABLE_GUESTS] = &guest_row_schema,
};

struct store *run_store_create(const char *run_folder, struct error *err) {
    char *folder = memory_format("%s/" RUN_FOLDER_STORE, run_folder);
    struct store *store = store_open(folder, RUN_STORE_FORMAT, STORE_SYNCED, err);
    free(folder);
    return store;
}

struct store *run_store_open(const char *run_folder, struct error *err) {
    char *folder = memory_format("%s/" RUN_FOLDER_STORE, run_folder);
    bool is_sound = store_check(folder, RUN_STORE_FORMAT, true, err) == STORE_SOUND;
    struct store *store = is_sound ? store_open(folder, RUN_STORE_FORMAT, STORE_SYNCED, err) : NULL;
    free(folder);
    return store;
}

void run_store_put(struct store *store, enum run_table table, uint64_t number, const void *row) {
    struct buffer bytes = {0};
    schema_encode(SCHEMAS[table], row, &bytes);
    store_put(store, store_key_of(table, number), buffer_slice(&bytes));
    buffer_free(&bytes);
}

void run_store_delete(struct store *store, enum run_table table, uint64_t number) {
    store_delete(store, store_key_of(table, number));
}

bool run_store_has(struct store *store, enum run_table table, uint64_t number) {
    struct slice bytes;
    return store_get(store, store_key_of(table, number), &bytes);
}

static bool find(struct store *store, enum run_table table, uint64_t number, struct slice *bytes,
                 struct error *err) {
    return store_get(store, store_key_of(table, number), bytes) ||
           error_set(err, "the run's store is damaged: it lacks %s %" PRIu64, SCHEMAS[table]->name,
                     number);
}

bool run_store_get(struct store *store, enum run_table table, uint64_t number, struct arena *arena,
                   void *row, struct error *err) {
    struct slice bytes;
    return find(store, table, number, &bytes, err) &&
           schema_decode(SCHEMAS[table], bytes, arena, row, err);
}

bool run_store_borrow(struct store *store, enum run_table table, uint64_t number,
                      struct arena *arena, void *row, struct error *err) {
    struct slice bytes;
    return find(store, table, number, &bytes, err) &&
           schema_decode_borrowing(SCHEMAS[table], bytes, arena, row, err);
}

bool run_store_seek(struct store *store, enum run_table table, uint64_t *number) {
    struct slice key;
    struct slice value;
    if (!store_seek(store, store_key_of(table, *number), 1, &key, &value)) return false;
    *number = store_key_first_number(key);
    return true;
}

void run_store_put_chunk(struct store *store, struct chunk_name name, struct slice bytes) {
    store_put(store, store_key_of_chunk(TABLE_CHUNKS, name), bytes);
}

struct slice run_store_get_chunk(struct store *store, struct chunk_name name) {
    struct slice bytes = {0};
    store_get(store, store_key_of_chunk(TABLE_CHUNKS, name), &bytes);
    return bytes;
}

void run_store_drop_chunks(struct store *store, uint64_t output) {
    store_delete(store, store_key_of(TABLE_CHUNKS, output));
}
