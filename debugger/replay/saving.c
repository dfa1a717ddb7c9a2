/* Writes halted records as a file that the job can read again. */
#include "core/base/file.h"
#include "core/net/messages/requests.h"
#include "debugger/replay/private.h"

#include <iconv.h>

struct saving {
    struct replay *replay;
    struct input_file_list files;
    const struct input_file *model; /* That of the first record, whose header the new file gets. */
    struct buffer text;
    uint64_t count;
    struct arena arena;
};

/* A reader drops one carriage return before a newline, so a line that ends in one gets another. */
static void append_line(struct buffer *out, struct slice line) {
    buffer_append_slice(out, line);
    buffer_append_text(out, line.size && line.data[line.size - 1] == '\r' ? "\r\n" : "\n");
}

static void begin_like(struct saving *saving, const struct input_file *file) {
    saving->model = file;
    if (file->header.size == 0) return;
    const struct input_shape *input = shape_input(&saving->replay->recorded.shape, file->input);
    for (uint64_t line = 1; input && line < input->csv.header_line; line++) {
        buffer_append_byte(&saving->text, '\n');
    }
    append_line(&saving->text, file->header);
}

static bool add_record(struct saving *saving, const struct input_file *file, struct slice text,
                       struct error *err) {
    if (!saving->model) begin_like(saving, file);
    if (!slice_equal(file->header, saving->model->header)) {
        return error_set(err,
                         "%s and %s have different headers, so their rows cannot share a file; "
                         "save one at a time, without --halted",
                         saving->model->name, file->name);
    }
    append_line(&saving->text, text);
    saving->count++;
    return true;
}

static bool add_mark(struct saving *saving, const struct mark *mark, struct error *err) {
    return add_record(saving, &saving->files.items[mark->record.place.file], mark->record.bytes,
                      err);
}

static bool add_present_record(struct saving *saving, struct error *err) {
    const struct standpoint *standpoint = &saving->replay->standpoint;
    const struct mark *mark = saving->replay->mark;
    if (!standpoint->has_record || standpoint->number > 0) return add_mark(saving, mark, err);
    const char *input = saving->files.items[mark->record.place.file].input;
    LIST_EACH (file, &saving->files) {
        if (strcmp(file->name, standpoint->record.file) != 0 || strcmp(file->input, input) != 0)
            continue;
        return add_record(saving, file, standpoint->record.text, err);
    }
    return error_set(err, "%s is not among this input's files", standpoint->record.file);
}

static bool gather(struct saving *saving, struct error *err) {
    if (saving->replay->plan.scope != SCOPE_HALTED) return add_present_record(saving, err);
    const struct mark *last = NULL;
    LIST_EACH (mark, &saving->replay->itinerary.marks) {
        bool is_repeat = last && last->incident.split == mark->incident.split &&
                         last->record.ordinal == mark->record.ordinal;
        if (!mark->has_record || is_repeat) continue;
        if (!add_mark(saving, mark, err)) return false;
        last = mark;
    }
    return true;
}

/* The job will convert the file from the encoding that it names. */
static bool encode(struct saving *saving, struct slice *bytes, struct error *err) {
    enum { MOST_GROWTH = 8 }; /* For a byte, with room for a byte-order mark or a shift. */
    *bytes = buffer_slice(&saving->text);
    if (!saving->model || saving->model->encoding.size == 0) return true;
    const char *encoding = arena_copy(&saving->arena, saving->model->encoding).data;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    if ((intptr_t)converter == -1) return error_set_errno(err, "cannot write %s", encoding);
    size_t left = bytes->size, room = MOST_GROWTH * left;
    char *from = saving->text.data, *to = arena_allocate(&saving->arena, room);
    bytes->data = to;
    bool ok = iconv(converter, &from, &left, &to, &room) != (size_t)-1 ||
              error_set(err, "a corrected record cannot be written in %s", encoding);
    bytes->size = (size_t)(to - bytes->data);
    iconv_close(converter);
    return ok;
}

bool replay_save(struct replay *replay, const char *path, uint64_t *line_count, struct error *err) {
    if (!mark_check_is_input(replay->mark, err)) return false;
    if (!shape_reads_files(&replay->recorded.shape)) {
        return error_set(err, "this job makes its own input; to test one item, give it to "
                              "darn.items");
    }
    struct saving saving = {.replay = replay};
    struct run_description run = {0};
    struct slice bytes;
    bool ok =
        remote_ask(replay->remote, MESSAGE_GET_RUN, NULL, MESSAGE_RUN, &saving.arena, &run, err);
    saving.files = run.files;
    ok =
        ok && gather(&saving, err) && encode(&saving, &bytes, err) && file_create(path, bytes, err);
    *line_count = saving.count;
    buffer_free(&saving.text);
    arena_free(&saving.arena);
    return ok;
}
