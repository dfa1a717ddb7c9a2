/* The editor's breakpoints. Each is set in the run, which captures its hits, and in the replays. */
#include "core/base/quantity.h"
#include "core/client/ask.h"
#include "core/client/breakpoint.h"
#include "debugger/dap/adapter.h"
#include "debugger/diff.h"
#include "lua/observe/observer.h"

#include <ctype.h>
#include <inttypes.h>

/* A log point would show a string in quotes. */
#define AS_PLAIN_TEXT \
    "(function(text) return setmetatable({}, {__tostring = function() return text end}) end)"

enum { LOG_POINT_HITS = 1000 };

static bool fits(const struct marker *marker, const struct version *version) {
    const struct source_file *file = version_file_named(version, marker->breakpoint.file);
    return file && slice_equal(file->text, marker->text);
}

static bool give_to_run(struct session *session, struct marker *marker,
                        const struct version *version) {
    struct notice name;
    uint64_t id;
    if (!fits(marker, version)) return true;
    if (!ask_quietly_to(session, MESSAGE_SET_BREAK, &marker->breakpoint, &name)) return false;
    if (quantity_read_count(name.text + strlen("B"), &id)) marker->breakpoint.id = (uint32_t)id;
    return true;
}

/* The run may have ended, or the user have deleted the breakpoint there. */
static void withdraw(struct session *session, struct marker *marker) {
    struct notice ignored;
    if (marker->breakpoint.id) {
        ask_quietly_to(session, MESSAGE_CLEAR_BREAK, &(struct clear_request){marker->breakpoint.id},
                       &ignored);
    }
    arena_free(&marker->arena);
}

void markers_free(struct adapter *adapter) {
    LIST_EACH (marker, &adapter->markers) withdraw(adapter->session, marker);
    LIST_FREE(&adapter->markers);
}

void markers_follow_edits(struct adapter *adapter) {
    LIST_EACH (marker, &adapter->markers) {
        struct slice text;
        if (marker->is_in_sent_file ||
            !source_read_working(adapter, marker->breakpoint.file, &text) ||
            slice_equal(text, marker->text)) {
            continue;
        }
        marker->breakpoint.line = diff_follow_line(marker->text, text, marker->breakpoint.line);
        marker->text = arena_copy(&marker->arena, text);
    }
}

void markers_refresh(struct adapter *adapter) {
    struct version version;
    markers_follow_edits(adapter);
    if (!ask_version(adapter->session, 0, &version)) return;
    LIST_EACH (marker, &adapter->markers) {
        if (marker->breakpoint.id || give_to_run(adapter->session, marker, &version)) continue;
        editor_say(&adapter->editor, "%s", adapter->session->err.message);
    }
}

void markers_arm(struct adapter *adapter, struct replay *replay) {
    struct error ignored; /* They have been resolved, and a paused task has the run's. */
    replay_remove_breakpoint(replay, 0, &ignored);
    LIST_EACH (marker, &adapter->markers) {
        struct breakpoint breakpoint = marker->breakpoint;
        if (fits(marker, replay_version(replay)))
            replay_add_breakpoint(replay, &breakpoint, &ignored);
    }
}

/* The size of "{…}" at the start of `text`, or 0. */
static size_t hole_size(const char *text) {
    size_t depth = 0;
    for (size_t i = 0; *text == '{' && text[i]; i++) {
        depth += (text[i] == '{') - (text[i] == '}');
        if (depth == 0) return i + 1;
    }
    return 0;
}

/* Turns `n is {n}` into a Lua expression. */
static const char *log_expression(const char *message, struct arena *arena) {
    struct buffer code = {0};
    buffer_append_text(&code, AS_PLAIN_TEXT "('");
    while (*message) {
        size_t size = hole_size(message);
        unsigned char byte = (unsigned char)*message;
        if (size > 0) {
            buffer_format(&code, "' .. tostring((%.*s)) .. '", (int)size - 2, message + 1);
        } else {
            buffer_format(&code, isalnum(byte) || byte == ' ' ? "%c" : "\\x%02x", byte);
        }
        message += size ?: 1;
    }
    buffer_append_text(&code, "')");
    const char *copy = arena_copy(arena, buffer_slice(&code)).data;
    buffer_free(&code);
    return copy;
}

static bool add_marker(struct adapter *adapter, const struct tape *tape, const uint64_t *wish,
                       const struct source_file *file, const struct version *version) {
    struct session *session = adapter->session;
    const char *message = tape_member_text(tape, wish, "logMessage").data;
    struct breakpoint breakpoint = breakpoint_plain();
    breakpoint.file = file->name;
    breakpoint.line = (uint32_t)tape_member_number(tape, wish, "line") + adapter->line_shift;
    breakpoint.condition = tape_member_text(tape, wish, "condition").data;
    if (*message) {
        breakpoint.log = log_expression(message, &session->arena);
        breakpoint.hit_limit = LOG_POINT_HITS;
    }
    if (!breakpoint_resolve(&breakpoint, file, &session->err)) return false;
    struct marker marker = {.is_in_sent_file = !*file->path};
    schema_copy(&breakpoint_schema, &breakpoint, &marker.arena, &marker.breakpoint);
    marker.text = arena_copy(&marker.arena, file->text);
    if (!give_to_run(session, &marker, version)) {
        withdraw(session, &marker);
        return false;
    }
    LIST_PUSH(&adapter->markers, marker);
    return true;
}

static void clear_file(struct adapter *adapter, const struct source_file *file) {
    size_t kept = 0;
    LIST_EACH (marker, &adapter->markers) {
        bool is_in_file =
            strcmp(marker->breakpoint.file, file->name) == 0 &&
            (*file->path ? !marker->is_in_sent_file
                         : marker->is_in_sent_file && slice_equal(marker->text, file->text));
        if (is_in_file) {
            withdraw(adapter->session, marker);
        } else {
            adapter->markers.items[kept++] = *marker;
        }
    }
    adapter->markers.count = kept;
}

bool serve_set_breakpoints(struct adapter *adapter, struct request *request) {
    struct editor *editor = &adapter->editor;
    const uint64_t *wishes = request_member(request, "breakpoints");
    struct source_file file;
    struct version version;
    bool is_known =
        source_identify(adapter, request, &file) && ask_version(adapter->session, 0, &version);
    if (is_known) clear_file(adapter, &file);
    struct buffer outcomes = {0};
    for (const uint64_t *wish = NULL; (wish = tape_next(request->tape, wishes, wish));) {
        if (!is_known || !add_marker(adapter, request->tape, wish, &file, &version)) {
            buffer_format(next_element(&outcomes),
                          "{\"verified\":false,\"reason\":\"failed\",\"message\":%s}",
                          editor_quote_text(editor, adapter->session->err.message));
            continue;
        }
        const struct breakpoint *set =
            &adapter->markers.items[adapter->markers.count - 1].breakpoint;
        buffer_format(next_element(&outcomes),
                      "{\"verified\":true,\"line\":%" PRIu32 ",\"source\":%s%s}",
                      set->line - adapter->line_shift, source_describe(adapter, &file),
                      set->id ? ""
                              : ",\"message\":\"The run has other text; this holds after a restart "
                                "or a commit.\"");
    }
    editor_answer(editor, request, "\"breakpoints\":[%s]", buffer_text(&outcomes));
    buffer_free(&outcomes);
    return true;
}
