#include "core/node/master/reread.h"

#include "core/base/text.h"
#include "storage/plan.h"

static bool reads_again(const struct master *master, uint32_t split, uint32_t event,
                        enum retry_scope scope) {
    if (scope == RETRY_FROM_START) return true;
    LIST_EACH (batch, sched_batches(master->sched, PHASE_MAP, split)) {
        if (batch->state != BATCH_PARKED || (event && batch->event != event)) continue;
        if (scope == RETRY_PARTITIONS || batch->count == 0) return true;
    }
    return false;
}

static bool look_at_file(struct master *master, uint32_t index, struct rereading *rereading,
                         struct error *err) {
    struct input_file file = master->input.plan.files.items[index];
    bool changed;
    if (!plan_refresh_file(&file, &changed, err)) return false;
    if (!changed) return true;
    LIST_PUSH_IN(&master->scratch, &rereading->replaced, index);
    LIST_PUSH_IN(&master->scratch, &rereading->files, file);
    return true;
}

bool reread_prepare(struct master *master, uint32_t event, enum retry_scope scope,
                    struct rereading *rereading, struct error *err) {
    *rereading = (struct rereading){.note = ""};
    const struct split_list *splits = &master->input.plan.splits;
    uint32_t unseen = 0;
    for (uint32_t number = 0; number < splits->count; number++) {
        const struct split *split = &splits->items[number];
        if (!reads_again(master, number, event, scope)) continue;
        if (unseen < split->first_file) unseen = split->first_file;
        for (; unseen < split->first_file + split->file_count; unseen++) {
            if (!look_at_file(master, unseen, rereading, err)) return false;
        }
    }
    size_t count = rereading->files.count;
    if (count > 0) {
        rereading->note = arena_format(
            &master->scratch, "%s changed; reading %s again from the start",
            count == 1 ? rereading->files.items[0].name : text_counted(count, "file").text,
            count == 1 ? "it" : "them");
    }
    return true;
}

void reread_apply(struct master *master, const struct rereading *rereading) {
    const struct number_list *replaced = &rereading->replaced;
    if (replaced->count == 0) return;
    struct input_plan *plan = &master->input.plan;
    for (size_t i = 0; i < replaced->count; i++) {
        plan->files.items[replaced->items[i]] = rereading->files.items[i];
    }
    run_store_put(master->store, TABLE_INPUT, 0, &master->input);
    log_note("%s", rereading->note);

    size_t next = 0;
    for (uint32_t number = 0; number < plan->splits.count; number++) {
        const struct split *split = &plan->splits.items[number];
        while (next < replaced->count && replaced->items[next] < split->first_file) next++;
        if (next < replaced->count &&
            replaced->items[next] < split->first_file + split->file_count) {
            work_step(master,
                      (struct sched_input){SCHED_RESET_SPLIT, .split = {PHASE_MAP, number, 0}});
        }
    }
}
