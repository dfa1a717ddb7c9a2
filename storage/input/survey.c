#include "storage/input/survey.h"

#include "storage/content/content.h"
#include "storage/csv/header.h"
#include "storage/input/lines.h"
#include "storage/input/scan.h"
#include "storage/input/signatures.h"

#include <ctype.h>
#include <sys/param.h>

enum { BLOCK_BYTES = 64 << 10, CSV_HEAD_LINES = 3 * HEADER_SEARCH_ROWS };

struct survey {
    struct input_file *file;
    struct content content;
    struct buffer head;
};

static bool open_content(struct survey *survey, struct error *err) {
    struct input_file *file = survey->file;
    struct opened opened;
    if (!opened_open(&opened, file, err)) return false;
    bool ok = opened_measure(&opened, file, err) &&
              opened_read(&opened, 0, MIN(file->size, SIGNATURE_HEAD_BYTES), &survey->head, err) &&
              (file->kind == INPUT_POSTGRES ||
               signature_find_compression(buffer_slice(&survey->head), file, err));
    if (!ok) {
        opened_close(&opened);
        return false;
    }
    /* Unless the file is coded, those bytes are the start of its content. */
    if (input_file_is_coded(file)) survey->head.size = 0;
    return content_take_over(&survey->content, opened, survey->head.size, err) &&
           content_read(&survey->content, SIGNATURE_HEAD_BYTES - survey->head.size, &survey->head,
                        err);
}

/* Reading stops at the first LF, which nearly always lies in the head. */
static bool find_line_ends(struct survey *survey, struct error *err) {
    struct buffer *block = &survey->head;
    bool has_cr = false;
    while (block->size > 0) {
        if (memchr(block->data, '\n', block->size)) return true;
        has_cr = has_cr || memchr(block->data, '\r', block->size);
        block->size = 0;
        if (!content_read(&survey->content, BLOCK_BYTES, block, err)) return false;
    }
    survey->file->ends_lines_with_cr = has_cr;
    return true;
}

/* Reads on until the head holds `count` lines, or is as large as a header may be. */
static bool extend_head(struct survey *survey, uint64_t count, struct error *err) {
    struct buffer *head = &survey->head;
    while (!survey->content.is_over && head->size < HEADER_SEARCH_BYTES) {
        memset(buffer_reserve(head, SCAN_PADDING_BYTES), 0, SCAN_PADDING_BYTES);
        char terminator = memchr(head->data, '\n', head->size) ? '\n' : '\r';
        struct scan scan = scan_lines(buffer_slice(head), terminator, (struct slice){0}, count);
        if (scan.line_count == count) break;
        if (!content_read(&survey->content, head->size, head, err)) return false;
    }
    return true;
}

static struct slice without_spaces(struct slice text) {
    while (text.size > 0 && isspace((uint8_t)*text.data)) text = slice_after(text, 1);
    while (text.size > 0 && isspace((uint8_t)text.data[text.size - 1])) text.size--;
    return text;
}

/* Its lines would fail one by one, or it would be a single record with none of its members. */
static bool check_is_no_document(const struct survey *survey, struct error *err) {
    struct slice rest = buffer_slice(&survey->head);
    if (slice_starts_with(rest, BYTE_ORDER_MARK)) rest = slice_after(rest, BYTE_ORDER_MARK.size);
    rest = without_spaces(rest);
    struct slice line = without_spaces(slice_take_line(&rest));
    const char *name = survey->file->name;
    if (slice_equal(line, slice_of_text("{"))) {
        return error_set(err,
                         "%s is JSON spread over several lines, not JSON Lines; pipe it in with "
                         "`jq -c . FILE | darn run JOB -`",
                         name);
    }
    if (!slice_starts_with(line, slice_of_text("["))) return true;
    struct slice elements = without_spaces(slice_after(line, 1));
    bool is_alone_or_open = rest.size == 0 || line.data[line.size - 1] != ']';
    if (elements.size > 0 && !(*elements.data == '{' && is_alone_or_open)) return true;
    return error_set(err,
                     "%s is one JSON array, not JSON Lines; pipe its elements in with "
                     "`jq -c '.[]' FILE | darn run JOB -`",
                     name);
}

static bool take_first_line_as_header(struct survey *survey, struct arena *arena,
                                      struct error *err) {
    if (!extend_head(survey, 1, err)) return false;
    struct slice rest = buffer_slice(&survey->head);
    survey->file->header = arena_copy(arena, slice_take_line(&rest));
    survey->file->body_offset = survey->head.size - rest.size;
    return true;
}

static bool survey_content(struct survey *survey, const struct input_shape *input,
                           struct arena *arena, struct error *err) {
    struct buffer *head = &survey->head;
    if (input->kind == INPUT_POSTGRES) return take_first_line_as_header(survey, arena, err);
    if (!signature_check_is_text(buffer_slice(head), survey->file, err)) return false;
    if (input->kind == INPUT_CSV) {
        return extend_head(survey, CSV_HEAD_LINES + input->csv.header_line, err) &&
               csv_find_header(buffer_slice(head), survey->content.is_over, input, arena,
                               survey->file, err);
    }
    if (input->kind == INPUT_JSONL &&
        !(extend_head(survey, 2, err) && check_is_no_document(survey, err))) {
        return false;
    }
    return find_line_ends(survey, err);
}

bool survey_file(struct input_file *file, const struct input_shape *input, struct arena *arena,
                 struct error *err) {
    *file = (struct input_file){.name = file->name,
                                .path = file->path,
                                .origin = file->origin,
                                .input = input->name,
                                .kind = input->kind,
                                .encoding = input->encoding};
    struct survey survey = {.file = file};
    buffer_reserve(&survey.head, SIGNATURE_HEAD_BYTES);
    bool ok = open_content(&survey, err) && survey_content(&survey, input, arena, err);
    content_close(&survey.content);
    buffer_free(&survey.head);
    return ok;
}
