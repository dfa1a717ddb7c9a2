#include "core/task/source/bookmark.h"
#include "core/task/source/private.h"

#include <assert.h>

struct line_source {
    struct source source;
    const struct assignment *assignment;
    struct bookmark *bookmark;
};

const struct halt *source_flaw_of_long_line(void) {
    static_assert(LINE_LIMIT_BYTES == 64 << 20, "the message states the limit");
    static struct halt halt;
    halt = halt_without_stack(HALT_INPUT, SITE_MAP, "long line",
                              "the line is longer than the limit of 64 MB; split it or skip it");
    return &halt;
}

static enum source_outcome next(struct source *source, uint64_t limit, struct source_record *record,
                                uint64_t *filtered, struct error *err) {
    struct line_source *self = CONTAINER_OF(source, struct line_source, source);
    struct line line;
    enum lines_outcome outcome = bookmark_next(self->bookmark, limit, &line, filtered, err);
    if (outcome != LINES_LINE) return outcome == LINES_END ? SOURCE_END : SOURCE_FAILED;
    source_record_fill(record, RECORD_TEXT, line.text, self->bookmark->next_ordinal - 1);
    record->record.file = assignment_file(self->assignment, line.place.file);
    record->place = line.place;
    if (line.too_long) {
        record->is_cut_short = true;
        record->flaw = source_flaw_of_long_line();
    }
    return SOURCE_RECORD;
}

static bool skip(struct source *source, uint64_t count, struct error *err) {
    struct line_source *self = CONTAINER_OF(source, struct line_source, source);
    return bookmark_seek(&self->bookmark, self->bookmark->next_ordinal + count, err);
}

static bool confirm(struct source *source, struct error *err) {
    return bookmark_confirm(CONTAINER_OF(source, struct line_source, source)->bookmark, err);
}

static double fraction(const struct source *source) {
    return lines_fraction(CONTAINER_OF(source, struct line_source, source)->bookmark->lines);
}

static void close_source(struct source *source) {
    struct line_source *self = CONTAINER_OF(source, struct line_source, source);
    bookmark_release(self->bookmark);
    free(self);
}

struct source *source_of_lines(const struct assignment *assignment) {
    struct line_source *self = memory_zeroed(1, sizeof *self);
    self->source = (struct source){next, skip, NULL, fraction, close_source, confirm};
    self->bookmark = bookmark_open(assignment);
    self->assignment = assignment;
    return &self->source;
}
