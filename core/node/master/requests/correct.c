/* Replaces the stored copy of a parked record with one that the user has corrected. */
#include "core/base/encoding/pack.h"
#include "core/node/master/private.h"

#include <inttypes.h>

static const struct batch *find_parked(const struct master *master,
                                       const struct correction *correction) {
    LIST_EACH (batch, sched_batches(master->sched, FIRST_PHASE, correction->split)) {
        if (batch->id == correction->parked_in && batch->state == BATCH_PARKED) return batch;
    }
    return NULL;
}

static bool check_bytes(const struct master *master, const struct correction *correction,
                        struct error *err) {
    struct slice bytes = correction->bytes;
    if (shape_reads_files(&master_version(master)->shape)) {
        const struct input_plan *plan = &master->input.plan;
        uint32_t file = plan->splits.items[correction->split].first_file;
        return plan->files.items[file].kind == INPUT_CSV || bytes.size == 0 ||
               !memchr(bytes.data, '\n', bytes.size) ||
               error_set(err, "a record is one line; leave out the line end");
    }
    struct pack_reader reader = {0};
    msgpack_object item;
    bool is_item = pack_read(&reader, bytes, &item);
    pack_reader_free(&reader);
    return is_item || error_set(err, "a record of this job is one value of plain data");
}

static bool rewrite(struct slice records, const struct correction *correction, struct buffer *out) {
    bool is_found = false;
    for (struct parked_record record; parked_take(&records, &record); parked_append(out, &record)) {
        if (record.ordinal != correction->ordinal) continue;
        record.bytes = correction->bytes;
        record.is_cut_short = false;
        is_found = true;
    }
    return is_found;
}

bool repair_correct(struct client *client, const void *message, struct error *err) {
    static const char NOT_PARKED[] = "only a record that is parked in map can be corrected";
    const struct correction *correction = message;
    struct master *master = client->master;
    const struct batch *batch = find_parked(master, correction);
    struct parked_batch stored;
    if (!batch) return error_set(err, NOT_PARKED);
    if (!check_bytes(master, correction, err) ||
        !run_store_get(master->store, TABLE_PARKED, batch->id, &master->scratch, &stored, err)) {
        return false;
    }
    struct buffer records = {0};
    bool is_found = rewrite(stored.records, correction, &records);
    stored.records = buffer_slice(&records);
    if (is_found) run_store_put(master->store, TABLE_PARKED, batch->id, &stored);
    buffer_free(&records);
    if (!is_found) return error_set(err, NOT_PARKED);
    master->event_revision++;
    log_note("record %" PRIu64 " of map task %u is corrected by hand", correction->ordinal + 1,
             correction->split + 1);
    return client_accept(client, "%s", "");
}
