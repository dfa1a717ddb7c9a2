#include "core/node/porter.h"

#include "core/base/isolation.h"
#include "core/task/depots/carry.h"
#include "storage/fs/access.h"
#include "storage/fs/filesystem.h"
#include "storage/fs/location.h"
#include "storage/parcel/layout.h"

enum { CARRY_MEMORY_BYTES = 32 << 20 };

static bool carry(const struct carry_order *order, struct arena *arena,
                  struct porter_report *report, struct error *err) {
    bool absent;
    struct channel *worker =
        channel_connect_within(order->address, order->patience_ms, &absent, err);
    enum carry_outcome outcome = CARRY_UNANSWERED;
    if (worker)
        outcome = carry_output(worker, order->output, order->folder, CARRY_MEMORY_BYTES, err);
    channel_close(worker);
    if (outcome == CARRY_LOST) LIST_PUSH_IN(arena, &report->lost, order->output);
    report->blames_worker = outcome != CARRY_UNWRITTEN;
    return outcome == CARRY_DONE;
}

static bool is_among(const struct number_list *sorted, uint64_t number) {
    return sorted->count > 0 &&
           bsearch(&number, sorted->items, sorted->count, sizeof number, numbers_compare);
}

static bool sweep(struct sweep_order *order, struct arena *arena, struct porter_report *report,
                  struct error *err) {
    struct file_entry_list files = {0};
    struct number_list whole = {0}, *spared = &order->spared;
    access_use(&order->settings);
    if (!filesystem_list(order->folder, NULL, arena, &files, err)) return false;
    number_list_sort(spared);
    bool ok = true;
    LIST_EACH (file, &files) {
        bool is_head;
        uint64_t output = parcel_of_file(file->name, &is_head);
        if (!output) continue;
        if (is_head) LIST_PUSH_IN(arena, &whole, output);
        if (output >= order->first_unknown || is_among(spared, output)) continue;
        ok = ok && filesystem_remove(location_join(order->folder, file->name, arena), err);
    }
    /* Names have one width, so the listing is in order of output. */
    LIST_EACH (output, &order->expected) {
        if (!is_among(&whole, *output)) LIST_PUSH_IN(arena, &report->lost, *output);
    }
    return ok;
}

static bool serve_one(struct channel *master, struct arena *arena) {
    struct frame frame;
    struct error err;
    if (!channel_receive(master, &frame, &err)) return false;
    void *order = message_borrow_any(&frame, arena, &err);
    if (!order || (frame.kind != MESSAGE_CARRY && frame.kind != MESSAGE_SWEEP)) return false;
    struct porter_report report = {0};
    bool ok = frame.kind == MESSAGE_CARRY ? carry(order, arena, &report, &err)
                                          : sweep(order, arena, &report, &err);
    if (!ok) report.obstacle = arena_copy_text(arena, err.message);
    return channel_send(master, MESSAGE_PORTED, &report, &err);
}

int porter_main(int channel_descriptor) {
    isolation_end_with_parent();
    struct channel *master = channel_adopt(channel_descriptor);
    struct arena arena = {0};
    while (serve_one(master, &arena)) arena_free(&arena);
    arena_free(&arena);
    channel_close(master);
    return 0;
}
