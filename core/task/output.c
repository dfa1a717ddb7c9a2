#include "core/task/output.h"

#include "core/task/shuffle/merge.h"
#include "core/task/shuffle/results.h"
#include "core/task/source/source.h"
#include "storage/destination.h"
#include "storage/row.h"

enum { WRITE_BYTES = 256 << 10 };

struct writing {
    struct cursor *cursor;
    struct merge *merge;
    struct draft *draft;
    struct row_writer writer;
    struct buffer rows;
};

static bool append_row(struct writing *writing, const struct entry *entry, struct error *err) {
    struct slice key;
    struct slice value;
    results_unpack(entry->key, entry->value, &key, &value);
    return row_append(&writing->writer, key, value, &writing->rows) ||
           error_set(err, "a stored result is damaged; run: darn retry --from-start");
}

static bool flush(struct writing *writing, struct error *err) {
    bool ok = draft_write(writing->draft, buffer_slice(&writing->rows), err);
    writing->rows.size = 0;
    writing->cursor->fraction = merge_fraction(writing->merge);
    return ok;
}

static enum attempt_outcome write_rows(struct writing *writing, struct error *err) {
    struct entry entry;
    enum merge_outcome outcome;
    while ((outcome = merge_next(writing->merge, &entry, err)) == MERGE_ENTRY) {
        if (!append_row(writing, &entry, err)) return ATTEMPT_BLOCKED;
        if (writing->rows.size < WRITE_BYTES) continue;
        if (!flush(writing, err)) return ATTEMPT_BLOCKED;
        if (writing->cursor->stop) return ATTEMPT_ABANDONED;
    }
    return outcome == MERGE_END && flush(writing, err) ? ATTEMPT_DONE : ATTEMPT_BLOCKED;
}

static enum attempt_outcome write_draft(struct workbench *bench,
                                        const struct assignment *assignment, struct error *err) {
    const struct run_output *output = &assignment->output;
    struct destination destination = {output->path, output->draft, output->is_folder};
    struct writing writing = {.cursor = bench->cursor, .draft = draft_open(&destination, err)};
    if (!writing.draft) return ATTEMPT_BLOCKED;
    writing.merge =
        source_merge_feeds(assignment, bench->depot, buffer_budget_bytes(&assignment->settings));
    enum attempt_outcome outcome = write_rows(&writing, err);
    merge_close(writing.merge);
    row_writer_free(&writing.writer);
    buffer_free(&writing.rows);
    if (outcome == ATTEMPT_DONE) return draft_seal(writing.draft, err) ? outcome : ATTEMPT_BLOCKED;
    draft_discard(writing.draft);
    return outcome;
}

void output_write(struct workbench *bench, const struct assignment *assignment, struct arena *arena,
                  struct report *report) {
    collector_release(bench->collector);
    struct error err;
    report->outcome = write_draft(bench, assignment, &err);
    if (report->outcome == ATTEMPT_BLOCKED) report->obstacle = arena_copy_text(arena, err.message);
    report->end = report->done = 1;
    report->last = true;
}
