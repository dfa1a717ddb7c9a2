#include "core/task/output.h"

#include "core/base/text.h"
#include "core/task/shuffle/merge.h"
#include "core/task/shuffle/results.h"
#include "core/task/source/source.h"
#include "storage/outlet/destination.h"
#include "storage/output/formatter.h"

enum { WRITE_BYTES = 256 << 10, EXCERPT_BYTES = 200 };

struct writing {
    struct cursor *cursor;
    struct merge *merge;
    struct draft *draft;
    const struct secret_list *secrets;
    struct formatter formatter;
    struct buffer header, rows;
    uint64_t row_count;
};

/* Adds the place and the next step to the formatter's complaint. */
static bool refuse_row(struct writing *writing, struct slice key, struct slice value,
                       struct error *err) {
    struct arena arena = {0};
    struct buffer row = {0}, excerpt = {0};
    if (row_append(&writing->formatter.tsv, key, value, &row)) row.size--;
    text_append_excerpt(&excerpt, secrets_mask(writing->secrets, buffer_slice(&row), &arena),
                        EXCERPT_BYTES);
    struct slice cause = arena_copy(&arena, slice_of_text(err->message));
    error_format(err,
                 "cannot write row %s of the result: %s\n    %s\n"
                 "The work is kept: edit the job, then run darn patch --retry",
                 text_count(writing->row_count).text,
                 secrets_mask(writing->secrets, cause, &arena).data, buffer_text(&excerpt));
    buffer_free(&row);
    buffer_free(&excerpt);
    arena_free(&arena);
    return false;
}

static bool append_row(struct writing *writing, const struct entry *entry, struct error *err) {
    struct slice key;
    struct slice value;
    results_unpack(entry->key, entry->value, &key, &value);
    writing->row_count++;
    return formatter_append_row(&writing->formatter, key, value, &writing->rows, err) ||
           refuse_row(writing, key, value, err);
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

static enum attempt_outcome write_draft(struct writing *writing, struct workbench *bench,
                                        const struct assignment *assignment,
                                        const struct output_shape *shape, struct error *err) {
    const struct run_output *output = &assignment->output;
    struct destination destination = {output->path, output->draft, output->is_folder};
    formatter_append_header(&writing->formatter, &writing->header);
    writing->draft = draft_open(&destination, shape, buffer_slice(&writing->header), err);
    if (!writing->draft) return ATTEMPT_BLOCKED;
    writing->merge =
        source_merge_feeds(assignment, bench->depot, buffer_budget_bytes(&assignment->settings));
    enum attempt_outcome outcome = write_rows(writing, err);
    merge_close(writing->merge);
    if (outcome == ATTEMPT_DONE) return draft_seal(writing->draft, err) ? outcome : ATTEMPT_BLOCKED;
    draft_discard(writing->draft);
    return outcome;
}

static enum attempt_outcome write_result(struct workbench *bench,
                                         const struct assignment *assignment,
                                         uint64_t *guarded_formulas, struct error *err) {
    struct output_shape shape;
    if (!output_shape_settle(&assignment->version.shape.output, assignment->output.name, &shape,
                             err)) {
        return ATTEMPT_BLOCKED;
    }
    struct writing writing = {.cursor = bench->cursor,
                              .secrets = &assignment->settings.secrets,
                              .formatter = formatter_for(&shape)};
    enum attempt_outcome outcome = write_draft(&writing, bench, assignment, &shape, err);
    *guarded_formulas = writing.formatter.csv.guarded_formulas;
    formatter_free(&writing.formatter);
    buffer_free(&writing.header);
    buffer_free(&writing.rows);
    return outcome;
}

void output_write(struct workbench *bench, const struct assignment *assignment, struct arena *arena,
                  struct report *report) {
    struct error err;
    report->outcome = write_result(bench, assignment, &report->guarded_formulas, &err);
    if (report->outcome == ATTEMPT_BLOCKED) report->obstacle = arena_copy_text(arena, err.message);
    report->end = report->done = 1;
    report->last = true;
}
