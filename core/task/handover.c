#include "core/task/handover.h"

#include "core/task/shuffle/chunk_writer.h"
#include "core/task/shuffle/merge.h"
#include "core/task/source/source.h"

struct handover {
    struct workbench *bench;
    const struct assignment *assignment;
    struct merge *merge;
    uint64_t count;
    struct chunk_writer writer;
    struct error err;
};

static void open_results(struct handover *self, bool in_order) {
    struct assignment reading = *self->assignment;
    reading.feeds_are_grouped &= in_order;
    self->merge =
        source_merge_feeds(&reading, self->bench->depot, buffer_budget_bytes(&reading.settings));
}

static enum attempt_outcome count_results(struct handover *self) {
    struct entry entry;
    enum merge_outcome outcome;
    open_results(self, false);
    while ((outcome = merge_next(self->merge, &entry, &self->err)) == MERGE_ENTRY &&
           !self->bench->cursor->stop) {
        self->count++;
    }
    merge_close(self->merge);
    if (outcome == MERGE_ENTRY) return ATTEMPT_ABANDONED;
    return outcome == MERGE_END ? ATTEMPT_DONE : ATTEMPT_BLOCKED;
}

static bool pass_result(struct handover *self, uint64_t index) {
    struct entry entry;
    enum merge_outcome outcome = merge_next(self->merge, &entry, &self->err);
    if (outcome == MERGE_END) {
        return error_set(&self->err, "a stored result is damaged; run: darn retry --from-start");
    }
    return outcome == MERGE_ENTRY && chunk_writer_add(&self->writer, entry.key, !entry.starts_key,
                                                      index, entry.value, &self->err);
}

static enum attempt_outcome write_split(struct handover *self, uint32_t split) {
    uint32_t splits = self->assignment->partition_count;
    uint64_t begin = split_boundary(self->count, split, splits);
    uint64_t end = split_boundary(self->count, split + 1, splits);
    struct chunk_name name = {.output = self->assignment->attempt, .partition = split};
    chunk_writer_start(&self->writer, self->bench->depot, name, end - begin);
    for (uint64_t index = begin; index < end; index++) {
        if (self->bench->cursor->stop) return ATTEMPT_ABANDONED;
        if (!pass_result(self, index)) return ATTEMPT_BLOCKED;
    }
    return chunk_writer_put(&self->writer, true, &self->err) ? ATTEMPT_DONE : ATTEMPT_BLOCKED;
}

static enum attempt_outcome write_splits(struct handover *self) {
    enum attempt_outcome outcome = ATTEMPT_DONE;
    open_results(self, true);
    for (uint32_t split = 0; split < self->assignment->partition_count && outcome == ATTEMPT_DONE;
         split++) {
        outcome = write_split(self, split);
    }
    merge_close(self->merge);
    return outcome;
}

void handover_write(struct workbench *bench, const struct assignment *assignment,
                    struct arena *arena, struct report *report) {
    struct handover self = {.bench = bench, .assignment = assignment};
    report->outcome = count_results(&self);
    if (report->outcome == ATTEMPT_DONE) report->outcome = write_splits(&self);
    if (report->outcome == ATTEMPT_BLOCKED) {
        report->obstacle = arena_copy_text(arena, self.err.message);
    }
    report->end = report->done = report->run_count = 1;
    report->last = true;
    report->digest = self.writer.digest;
    chunk_writer_free(&self.writer);
}
