#include "debugger/events/rejects.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "storage/outlet/destination.h"

enum { WRITE_BYTES = 256 << 10 };

struct rejects {
    struct draft *draft;
    struct buffer rows;
    bool failed;
    struct error *err;
};

static bool flush(struct rejects *rejects) {
    rejects->failed = !draft_write(rejects->draft, buffer_slice(&rejects->rows), rejects->err);
    rejects->rows.size = 0;
    return !rejects->failed;
}

static bool add_row(void *context, const struct walked_record *record) {
    struct rejects *rejects = context;
    struct buffer *rows = &rejects->rows;
    const struct event_record *shown = &record->shown;
    buffer_format(rows, "%s\t", phase_name(record->batch->task.phase));
    text_append_field(rows, slice_of_text(shown->file));
    buffer_append_byte(rows, '\t');
    text_append_integer(rows, (int64_t)shown->line);
    buffer_append_byte(rows, '\t');
    text_append_field(rows, shown->message);
    buffer_append_byte(rows, '\t');
    text_append_field(rows, shown->text);
    buffer_append_byte(rows, '\n');
    return rows->size < WRITE_BYTES || flush(rejects);
}

static bool write_draft(const struct run_view *view, const struct destination *destination,
                        struct error *err) {
    static const struct output_shape TSV = {.format = FORMAT_TSV};
    struct slice header = slice_of_text("phase\tfile\tline\terror\trecord\n");
    struct rejects rejects = {.draft = draft_open(destination, &TSV, header, err), .err = err};
    if (!rejects.draft) return false;
    struct walk_filter filter = {.state = BATCH_SKIPPED};
    bool ok =
        walk_records(view, filter, add_row, &rejects, err) && !rejects.failed && flush(&rejects);
    buffer_free(&rejects.rows);
    if (ok) return draft_seal(rejects.draft, err);
    draft_discard(rejects.draft);
    return false;
}

bool rejects_write(const struct run_view *view, const char *path, struct error *err) {
    char *draft = memory_format("%s.draft", path);
    struct destination destination = {.path = path, .draft = draft};
    bool ok = write_draft(view, &destination, err) && destination_publish(&destination, err);
    free(draft);
    return ok;
}
