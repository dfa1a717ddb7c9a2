#include "core/base/encoding/varint.h"
#include "core/node/master/private.h"
#include "debugger/events/rejects.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>

/* Attempts and batches are numbered within an epoch, so that no master repeats a number. */
static uint64_t first_number_of_next_epoch(const struct master *master) {
    return ((uint64_t)master->standing.epoch + 1) << 32;
}

void ledger_index_items(struct master *master) {
    const struct input_shape *input = &master_version(master)->shape.inputs.items[0];
    master->item_offsets.count = 0;
    if (input->kind != INPUT_ITEMS) return;
    struct slice unread = master->input.items;
    struct slice item;
    uint64_t index = 0;
    LIST_EACH (split, &master->input.plan.splits) {
        uint64_t first = split_boundary(input->item_count, split->part, split->part_count);
        for (; index < first; index++) varint_take_sized(&unread, &item);
        LIST_PUSH(&master->item_offsets, master->input.items.size - unread.size);
    }
    LIST_PUSH(&master->item_offsets, master->input.items.size);
}

static bool load_versions(struct master *master, struct error *err) {
    uint64_t number = 1;
    do {
        struct version version;
        if (!run_store_get(master->store, TABLE_VERSIONS, number, &master->arena, &version, err)) {
            return false;
        }
        LIST_PUSH(&master->versions, version);
    } while (run_store_has(master->store, TABLE_VERSIONS, ++number));
    return true;
}

/* Applies a stored stretch to the tally. */
static bool count_stored(struct master *master, uint64_t id, int sign, struct stretch *stretch,
                         struct error *err) {
    struct arena arena = {0};
    struct stretch_counts counts = {0};
    bool ok = run_store_get(master->store, TABLE_STRETCHES, id, &arena, stretch, err) &&
              (!run_store_has(master->store, TABLE_COUNTS, id) ||
               run_store_get(master->store, TABLE_COUNTS, id, &arena, &counts, err));
    if (ok && stretch->task.phase < PHASE_LIMIT) {
        tally_apply(&master->tally, stretch, &counts.counters, sign);
    }
    arena_free(&arena);
    return ok;
}

static bool misfit(const char *what, uint64_t id, struct error *err) {
    return error_set(err, "the run's store is damaged: %s %" PRIu64 " fits no task", what, id);
}

static bool restore_work(struct master *master, struct error *err) {
    for (uint64_t id = 0; run_store_seek(master->store, TABLE_BATCHES, &id); id++) {
        struct batch batch;
        if (!run_store_get(master->store, TABLE_BATCHES, id, &master->scratch, &batch, err)) {
            return false;
        }
        if (!event_book_find(&master->book, batch.event) ||
            !sched_restore_batch(master->sched, &batch)) {
            return misfit("batch", id, err);
        }
    }
    for (uint64_t id = 0; run_store_seek(master->store, TABLE_STRETCHES, &id); id++) {
        struct stretch stretch;
        if (!count_stored(master, id, 1, &stretch, err)) return false;
        if (!sched_restore_stretch(master->sched, &stretch)) return misfit("stretch", id, err);
    }
    return true;
}

static void recall_summary(struct master *master) {
    struct run_status summary;
    struct error err;
    if (run_folder_read_summary(master->folder, &master->arena, &summary, &err)) {
        master->summary_state = summary.state;
    }
}

bool ledger_load(struct master *master, struct error *err) {
    struct store *store = master->store = run_store_open(master->folder, err);
    if (!store || !run_store_get(store, TABLE_RUN, 0, &master->arena, &master->run, err) ||
        !run_store_get(store, TABLE_INPUT, 0, &master->arena, &master->input, err) ||
        !run_store_get(store, TABLE_STANDING, 0, &master->arena, &master->standing, err) ||
        !load_versions(master, err) || !event_book_load(&master->book, store, err) ||
        !breakpoints_load(&master->breakpoints, store, err)) {
        return false;
    }
    keyring_gather(master);
    keeping_open(master);
    struct phase_plan phases[PHASE_LIMIT];
    uint32_t phase_count = phases_plan(master, phases);
    ledger_index_items(master);
    master->next_batch = first_number_of_next_epoch(master);
    master->sched = sched_create(phases, phase_count, first_number_of_next_epoch(master));
    if (!restore_work(master, err) || !pledges_restore(master, err) || !roll_load(master, err))
        return false;
    recall_summary(master);
    master->event_revision = master->book.events.count;
    crew_apply_size(master);
    work_step(master,
              (struct sched_input){SCHED_SET_VERSION, .version = master_version(master)->number});
    /* A draft that was left waiting may have been removed since, and is quick to write again. */
    if (!master->standing.published) work_replan(master, master_output_phase(master));
    return true;
}

void ledger_free(struct master *master) {
    sched_free(master->sched);
    store_close(master->store);
    keeping_free(master);
    tally_free(&master->tally);
    breakpoints_free(&master->breakpoints);
    event_book_free(&master->book);
    LIST_FREE(&master->versions);
    LIST_FREE(&master->item_offsets);
}

void ledger_save_standing(struct master *master) {
    run_store_put(master->store, TABLE_STANDING, 0, &master->standing);
}

static void drop_stretch(struct master *master, uint64_t id) {
    struct stretch stored = {0};
    struct error err;
    if (!run_store_has(master->store, TABLE_STRETCHES, id)) return;
    if (!count_stored(master, id, -1, &stored, &err)) master_break(master, &err);
    master->keeping.is_untidy |= stored.output.is_kept;
    run_store_delete(master->store, TABLE_STRETCHES, id);
    run_store_delete(master->store, TABLE_COUNTS, id);
    run_store_delete(master->store, TABLE_SAMPLES, id);
}

static void store_stretch(struct master *master, const struct stretch *stretch) {
    /* Only its output has moved. */
    if (!master->report && stretch->output.is_kept) {
        run_store_put(master->store, TABLE_STRETCHES, stretch->id, stretch);
        return;
    }
    struct stretch_counts counts = {0};
    if (master->report) counts.counters = master->report->counters;
    drop_stretch(master, stretch->id);
    run_store_put(master->store, TABLE_STRETCHES, stretch->id, stretch);
    if (counts.counters.count) run_store_put(master->store, TABLE_COUNTS, stretch->id, &counts);
    tally_apply(&master->tally, stretch, &counts.counters, 1);
    if (!master->report) return;
    evidence_take_samples(master, stretch);
    master->chronicle.has_stored_stretch = true;
}

static void store_batch(struct master *master, const struct batch *batch) {
    run_store_put(master->store, TABLE_BATCHES, batch->id, batch);
    if (master->report && batch->id >= master->report_first_batch) {
        run_store_put(master->store, TABLE_PARKED, batch->id,
                      &master->report->parked.items[batch->id - master->report_first_batch]);
    }
}

void ledger_apply(struct master *master, const struct sched_action *action) {
    if (action->kind == SCHED_STORE_STRETCH) {
        store_stretch(master, &action->stretch);
        return;
    }
    if (action->kind == SCHED_DROP_STRETCH) {
        drop_stretch(master, action->stretch.id);
        if (action->stretch.has_committed) run_store_drop_chunks(master->store, action->stretch.id);
        return;
    }
    master->event_revision++;
    if (action->batch.state == BATCH_SKIPPED) master->rejects_are_stale = true;
    if (action->kind == SCHED_STORE_BATCH) {
        store_batch(master, &action->batch);
    } else {
        run_store_delete(master->store, TABLE_BATCHES, action->batch.id);
        run_store_delete(master->store, TABLE_PARKED, action->batch.id);
    }
}

struct run_view ledger_view(struct master *master) {
    struct run_view view = {
        .store = master->store,
        .sched = master->sched,
        .plan = &master->input.plan,
        .shape = &master_version(master)->shape,
        .book = &master->book,
        .secrets = &master->secrets,
    };
    LIST_EACH (member, &master->crew) {
        if ((*member)->is_stopped) LIST_PUSH_IN(&master->scratch, &view.pauses, (*member)->pause);
    }
    return view;
}

static bool write_rejects(struct master *master, struct error *err) {
    struct run_view view = ledger_view(master);
    return rejects_write(&view, master_path(master, RUN_FOLDER_REJECTS), err);
}

/* The rejects come first, so that no record is given up without being written there. */
void ledger_commit(struct master *master) {
    struct error err;
    bool ok = !master->rejects_are_stale || write_rejects(master, &err);
    master->rejects_are_stale = false;
    if (!ok || !store_commit(master->store, &err)) master_break(master, &err);
}
