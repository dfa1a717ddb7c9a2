#include "core/node/master/requests/reread.h"

#include "core/base/text.h"
#include "storage/fs/ahead.h"
#include "storage/input/opened.h"
#include "storage/input/plan.h"

static bool reads_again(const struct master *master, uint32_t split, uint32_t event,
                        enum retry_scope scope) {
    if (scope == RETRY_FROM_START) return true;
    LIST_EACH (batch, sched_batches(master->sched, FIRST_PHASE, split)) {
        if (batch->state != BATCH_PARKED || (event && batch->event != event)) continue;
        if (scope == RETRY_PARTITIONS || batch->count == 0) return true;
    }
    return false;
}

static int compare_origins(const void *first, const void *second) {
    return strcmp(((const struct input_file *)first)->origin,
                  ((const struct input_file *)second)->origin);
}

/* `corrected` is in order of origin. */
static const char *present_path(const struct input_file *file,
                                const struct input_file_list *corrected) {
    if (corrected->count == 0) return file->path;
    const struct input_file *found =
        bsearch(file, corrected->items, corrected->count, sizeof *file, compare_origins);
    return found ? found->path : file->path;
}

static bool look_at_file(struct master *master, const struct reread_request *request,
                         uint32_t index, struct rereading *rereading, struct error *err) {
    bool changed;
    struct input_file file = master->input.plan.files.items[index];
    file.path = present_path(&file, &request->corrected);
    if (!plan_refresh_file(&file, shape_input(request->shape, file.input), &master->scratch,
                           &changed, err)) {
        return false;
    }
    if (!changed) return true;
    LIST_PUSH_IN(&master->scratch, &rereading->replaced, index);
    LIST_PUSH_IN(&master->scratch, &rereading->files, file);
    return true;
}

static bool look_at_files(struct master *master, const struct reread_request *request,
                          const struct split *split, struct rereading *rereading,
                          struct error *err) {
    bool ok = true;
    for (uint32_t i = 0; ok && i < split->file_count; i++) {
        opened_look_ahead(&master->input.plan.files.items[split->first_file], split->file_count, i,
                          1);
        ok = look_at_file(master, request, split->first_file + i, rereading, err);
    }
    ahead_forget();
    return ok;
}

/* Finds the parts of each replaced file afresh. */
static bool place_replaced(struct master *master, struct rereading *rereading, struct error *err) {
    const struct number_list *replaced = &rereading->replaced;
    size_t next = 0;
    LIST_EACH (split, &master->input.plan.splits) {
        while (next < replaced->count && replaced->items[next] < split->first_file) next++;
        if (next == replaced->count) break;
        if (split->part_count == 1 || replaced->items[next] != split->first_file) continue;
        struct split_list *parts = &rereading->parts;
        LIST_PUSH_IN(&master->scratch, parts, *split);
        if (split->part + 1 < split->part_count) continue;
        struct split *first = &parts->items[parts->count - split->part_count];
        if (!plan_place_parts(&rereading->files.items[next], first, err)) return false;
    }
    return true;
}

/* Of the files that tasks read in a retry of this scope. */
static bool find_changes(struct master *master, const struct reread_request *request,
                         struct rereading *rereading, struct error *err) {
    *rereading = (struct rereading){.note = ""};
    const struct split_list *splits = &master->input.plan.splits;
    uint32_t unseen = 0;
    for (uint32_t number = 0; number < splits->count; number++) {
        const struct split *split = &splits->items[number];
        if (!reads_again(master, number, request->event, request->scope)) continue;
        if (unseen > split->first_file) continue;
        if (!look_at_files(master, request, split, rereading, err)) return false;
        unseen = split->first_file + split->file_count;
    }
    return true;
}

static const char *describe_changes(struct master *master, const struct rereading *rereading,
                                    const char *before, const char *after) {
    size_t count = rereading->files.count;
    if (count == 0) return "";
    return arena_format(&master->scratch, "%s changed; %s %s %s",
                        count == 1 ? rereading->files.items[0].name
                                   : text_counted(count, "file").text,
                        before, count == 1 ? "it" : "them", after);
}

/* For a user who has corrected a parked record in its file. */
static const char *describe_unread_changes(struct master *master, struct reread_request request) {
    request.scope = RETRY_PARTITIONS;
    struct rereading unread;
    struct error ignored; /* Stored copies need no file. */
    find_changes(master, &request, &unread, &ignored);
    return describe_changes(master, &unread, "'darn retry --partitions' reads",
                            "again, but this runs the records as they were");
}

bool reread_prepare(struct master *master, struct reread_request request,
                    struct rereading *rereading, struct error *err) {
    struct input_file_list *corrected = &request.corrected;
    if (corrected->count > 1)
        qsort(corrected->items, corrected->count, sizeof *corrected->items, compare_origins);
    if (!find_changes(master, &request, rereading, err) || !place_replaced(master, rereading, err))
        return false;
    rereading->note = describe_changes(master, rereading, "reading", "again from the start");
    if (!*rereading->note && request.scope == RETRY_RECORDS) {
        rereading->note = describe_unread_changes(master, request);
    }
    return true;
}

bool reread_repeats_writes(const struct master *master, const struct rereading *rereading) {
    if (rereading->replaced.count == 0) return false;
    const struct split_list *splits = &master->input.plan.splits;
    for (uint32_t number = 0; number < splits->count; number++) {
        if (!sched_split_has_commits(master->sched, FIRST_PHASE, number)) continue;
        const struct split *split = &splits->items[number];
        LIST_EACH (file, &rereading->replaced) {
            if (*file - split->first_file < split->file_count) return true;
        }
    }
    return sched_has_commits_from(master->sched, FIRST_PHASE + 1);
}

void reread_apply(struct master *master, const struct rereading *rereading) {
    const struct number_list *replaced = &rereading->replaced;
    if (replaced->count == 0) return;
    struct input_plan *plan = &master->input.plan;
    for (size_t i = 0; i < replaced->count; i++) {
        schema_copy(&input_file_schema, &rereading->files.items[i], &master->arena,
                    &plan->files.items[replaced->items[i]]);
    }
    log_note("%s", rereading->note);

    struct number_list voided = {0};
    size_t next = 0, next_part = 0;
    for (uint32_t number = 0; number < plan->splits.count; number++) {
        struct split *split = &plan->splits.items[number];
        while (next < replaced->count && replaced->items[next] < split->first_file) next++;
        if (next < replaced->count &&
            replaced->items[next] < split->first_file + split->file_count) {
            if (split->part_count > 1) *split = rereading->parts.items[next_part++];
            LIST_PUSH_IN(&master->scratch, &voided, number);
        }
    }
    run_store_put(master->store, TABLE_INPUT, 0, &master->input);
    LIST_EACH (number, &voided) {
        work_step(master, (struct sched_input){SCHED_RESET_SPLIT,
                                               .split = {FIRST_PHASE, (uint32_t)*number, 0}});
    }
}
