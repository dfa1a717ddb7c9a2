/* Matches a version's files with the editor's. */
#include "core/base/file.h"
#include "core/client/ask.h"
#include "core/client/versions/revision.h"
#include "debugger/dap/adapter.h"

static const struct source_file *working_file(const struct adapter *adapter, const char *name) {
    return version_file_named(&(struct version){.files = adapter->working_files}, name);
}

/* A machine without the run's files has no checkout, and is sent every text. */
bool sources_refresh(struct adapter *adapter) {
    struct revision revision;
    if (!revision_begin(adapter->session, &revision) &&
        !ask_version(adapter->session, 0, &revision.base)) {
        return false;
    }
    adapter->version = revision.base.number;
    LIST_EACH (file, &revision.base.files) {
        if (working_file(adapter, file->name)) continue;
        struct source_file place = {.name = arena_copy_text(&adapter->arena, file->name),
                                    .path = arena_copy_text(&adapter->arena, file->path)};
        LIST_PUSH_IN(&adapter->arena, &adapter->working_files, place);
    }
    return true;
}

static bool read_file(struct session *session, const char *path, struct slice *text) {
    return file_load(path, &session->arena, text, &session->err);
}

bool source_read_working(struct adapter *adapter, const char *name, struct slice *text) {
    const struct source_file *file = working_file(adapter, name);
    return file && read_file(adapter->session, file->path, text);
}

static size_t reference_to(struct adapter *adapter, const struct source_file *file) {
    struct source_file_list *sent = &adapter->sent_files;
    for (size_t i = 0; i < sent->count; i++) {
        if (strcmp(sent->items[i].name, file->name) == 0 &&
            slice_equal(sent->items[i].text, file->text))
            return i + 1;
    }
    struct source_file copy;
    schema_copy(&source_file_schema, file, &adapter->arena, &copy);
    LIST_PUSH_IN(&adapter->arena, sent, copy);
    return sent->count;
}

const char *source_describe(struct adapter *adapter, const struct source_file *file) {
    struct editor *editor = &adapter->editor;
    struct arena *arena = &adapter->session->arena;
    const char *name = editor_quote_text(editor, file->name);
    const char *path = (working_file(adapter, file->name) ?: file)->path;
    struct slice text;
    if (read_file(adapter->session, path, &text) && slice_equal(text, file->text)) {
        return arena_format(arena, "{\"name\":%s,\"path\":%s}", name,
                            editor_quote_text(editor, path));
    }
    return arena_format(arena,
                        "{\"name\":%s,\"sourceReference\":%zu,\"origin\":\"as the run has it\"}",
                        name, reference_to(adapter, file));
}

static const struct source_file *sent_file(struct adapter *adapter, uint64_t reference) {
    if (reference - 1 < adapter->sent_files.count) return &adapter->sent_files.items[reference - 1];
    error_format(&adapter->session->err, "that source is from an earlier session");
    return NULL;
}

bool serve_source(struct adapter *adapter, struct request *request) {
    const struct source_file *file = sent_file(adapter, request_number(request, "sourceReference"));
    if (!file) return false;
    editor_answer(&adapter->editor, request, "\"content\":%s,\"mimeType\":\"text/x-lua\"",
                  editor_quote(&adapter->editor, file->text));
    return true;
}

bool source_identify(struct adapter *adapter, const struct request *request,
                     struct source_file *file) {
    const uint64_t *source = request_member(request, "source");
    const char *path = tape_member_text(request->tape, source, "path").data;
    uint64_t reference = tape_member_number(request->tape, source, "sourceReference");
    if (reference) {
        const struct source_file *sent = sent_file(adapter, reference);
        if (sent) *file = (struct source_file){.name = sent->name, .path = "", .text = sent->text};
        return sent != NULL;
    }
    LIST_EACH (working, &adapter->working_files) {
        if (!file_is_same(working->path, path)) continue;
        *file = *working;
        return read_file(adapter->session, path, &file->text);
    }
    return error_set(&adapter->session->err, "this file is not part of the job");
}
