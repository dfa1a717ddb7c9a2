#include "debugger/events/walk.h"

#include "core/net/messages/work.h"
#include "debugger/events/portrait.h"
#include "storage/input/lines.h"

/* A batch being read. */
struct lane {
    const struct batch *batch;
    struct parked_batch stored;
    struct slice unread;
    struct parked_record head;
    bool has_head;
};
DEFINE_LIST(lane_list, struct lane);

struct walk {
    const struct run_view *view;
    struct walk_filter filter;
    bool (*visit)(void *context, const struct walked_record *record);
    void *context;
    bool is_over;

    struct arena arena;
    struct easel easel;
    /* Except in CSV, tasks number lines from the start of their split. This many precede
     * `counted_split`. */
    uint32_t counted_split;
    uint64_t lines_before;
    bool lines_are_unknown;
};

static bool count_lines(const struct run_view *view, uint32_t split, uint64_t *count) {
    LIST_EACH (stretch, sched_stretches(view->sched, FIRST_PHASE, split)) {
        *count = stretch->end;
        if (stretch->last && !stretch->task.batch) return true;
    }
    const struct split *part = &view->plan->splits.items[split];
    struct error err;
    return lines_count(part, &view->plan->files.items[part->first_file], count, &err);
}

/* From 1, or 0 if an earlier part of the file can no longer be read. */
static uint64_t line_number(struct walk *walk, uint32_t split, const struct place *place) {
    if (walk->view->plan->files.items[place->file].kind == INPUT_CSV) return place->line + 1;
    uint32_t first_of_file = split - walk->view->plan->splits.items[split].part;
    if (walk->counted_split <= first_of_file) {
        walk->counted_split = first_of_file;
        walk->lines_before = 0;
        walk->lines_are_unknown = false;
    }
    for (; walk->counted_split < split; walk->counted_split++) {
        uint64_t count = 0;
        walk->lines_are_unknown =
            walk->lines_are_unknown || !count_lines(walk->view, walk->counted_split, &count);
        walk->lines_before += count;
    }
    return walk->lines_are_unknown ? 0 : walk->lines_before + place->line + 1;
}

static struct event_record describe(struct walk *walk, const struct task_name *task,
                                    const struct parked_record *parked) {
    const struct job_shape *shape = walk->view->shape;
    if (!shape_reads_files_in(shape, task->phase))
        return portrait_of(&walk->easel, shape, task->phase, task->split, parked);
    return (struct event_record){
        .file = walk->view->plan->files.items[parked->place.file].name,
        .line = line_number(walk, task->split, &parked->place),
        .text = parked->bytes,
    };
}

static struct event_record show(struct walk *walk, const struct lane *lane) {
    struct event_record shown = describe(walk, &lane->batch->task, &lane->head);
    shown.text = secrets_mask(walk->view->secrets, shown.text, &walk->arena);
    shown.message = lane->head.message.size ? lane->head.message : lane->stored.halt.message;
    return shown;
}

static void end_walk(struct walk *walk) {
    arena_free(&walk->arena);
    easel_free(&walk->easel);
}

struct event_record walk_show_record(const struct run_view *view, const struct task_name *task,
                                     const struct parked_record *record, struct arena *arena) {
    struct walk walk = {.view = view};
    struct event_record shown = describe(&walk, task, record);
    shown.text = arena_copy(arena, secrets_mask(view->secrets, shown.text, arena));
    end_walk(&walk);
    return shown;
}

static struct lane *earliest(const struct lane_list *lanes) {
    struct lane *best = NULL;
    LIST_EACH (lane, lanes) {
        if (lane->has_head && (!best || lane->head.ordinal < best->head.ordinal)) best = lane;
    }
    return best;
}

static void visit_lanes(struct walk *walk, const struct lane_list *lanes) {
    for (struct lane *lane; !walk->is_over && (lane = earliest(lanes));) {
        if (walk->filter.first > 0) {
            walk->filter.first--;
        } else {
            struct walked_record record = {lane->batch, &lane->stored, lane->head,
                                           show(walk, lane)};
            walk->is_over = !walk->visit(walk->context, &record);
        }
        lane->has_head = parked_take(&lane->unread, &lane->head);
    }
}

static bool walk_split(struct walk *walk, const struct batch_list *batches, struct error *err) {
    struct lane_list lanes = {0};
    uint64_t count = 0;
    arena_reset(&walk->arena);
    LIST_EACH (batch, batches) {
        if (batch->state != walk->filter.state) continue;
        if (walk->filter.event && batch->event != walk->filter.event) continue;
        LIST_PUSH_IN(&walk->arena, &lanes, (struct lane){.batch = batch});
        count += batch->count;
    }
    if (count <= walk->filter.first) {
        walk->filter.first -= count;
        return true;
    }
    LIST_EACH (lane, &lanes) {
        if (!run_store_borrow(walk->view->store, TABLE_PARKED, lane->batch->id, &walk->arena,
                              &lane->stored, err)) {
            return false;
        }
        lane->unread = lane->stored.records;
        lane->has_head = parked_take(&lane->unread, &lane->head);
    }
    visit_lanes(walk, &lanes);
    return true;
}

bool walk_records(const struct run_view *view, struct walk_filter filter,
                  bool (*visit)(void *context, const struct walked_record *record), void *context,
                  struct error *err) {
    struct walk walk = {.view = view, .filter = filter, .visit = visit, .context = context};
    bool ok = true;
    for (uint32_t phase = FIRST_PHASE; phase < shape_phase_count(view->shape); phase++) {
        if (!phase_has_records(phase)) continue;
        uint32_t splits = sched_accounts(view->sched, phase).splits;
        for (uint32_t split = 0; split < splits && ok && !walk.is_over; split++) {
            const struct batch_list *batches = sched_batches(view->sched, phase, split);
            if (batches->count > 0) ok = walk_split(&walk, batches, err);
        }
    }
    end_walk(&walk);
    return ok;
}
