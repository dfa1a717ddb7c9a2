/* The table of the debugger's commands, and those that steer the replay. */
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/breakpoint.h"
#include "core/client/view/grid.h"
#include "debugger/repl/debug/private.h"
#include "debugger/repl/entry.h"

#include <ctype.h>
#include <inttypes.h>

static void show_breakpoint(struct debugger *debugger, const struct breakpoint *breakpoint) {
    buffer_format(&debugger->session->report, "breakpoint %" PRIu32 " at %s:%" PRIu32 "%s%s\n",
                  breakpoint->id, breakpoint->file, breakpoint->line,
                  *breakpoint->condition ? " if " : "", breakpoint->condition);
}

static bool add_breakpoint(struct debugger *debugger, const char *operand) {
    const char *condition = strstr(operand, " if ");
    struct slice whole = {operand, condition ? (size_t)(condition - operand) : strlen(operand)};
    struct error *err = &debugger->session->err;
    struct code_place place;
    if (!code_place_read(arena_copy(&debugger->arena, whole).data, debug_present_file(debugger),
                         replay_version(debugger->replay), &place, err)) {
        return false;
    }
    struct breakpoint breakpoint = {
        .file = place.file->name,
        .line = place.line,
        .condition = condition ? condition + strlen(" if ") : "",
    };
    if (!replay_add_breakpoint(debugger->replay, &breakpoint, err)) return false;
    show_breakpoint(debugger, &breakpoint);
    return true;
}

static bool delete_breakpoint(struct debugger *debugger, const char *operand) {
    uint32_t id = 0;
    bool is_all = !*operand || strcmp(operand, "all") == 0;
    if (!is_all && !debug_read_number(debugger, operand, "a breakpoint's number", &id))
        return false;
    if (!is_all && id == 0) return error_set(&debugger->session->err, "there is no breakpoint 0");
    return replay_remove_breakpoint(debugger->replay, id, &debugger->session->err);
}

static bool break_command(struct debugger *debugger, const char *operand) {
    const char *rest;
    if (slice_equal(entry_first_word(operand, &rest), slice_of_text("delete")))
        return delete_breakpoint(debugger, rest);
    if (*operand && strcmp(operand, "list") != 0) return add_breakpoint(debugger, operand);
    const struct breakpoint_list *breakpoints = replay_breakpoints(debugger->replay);
    if (breakpoints->count == 0) buffer_append_text(&debugger->session->report, "no breakpoints\n");
    LIST_EACH (breakpoint, breakpoints) show_breakpoint(debugger, breakpoint);
    return true;
}

static bool allow(struct debugger *debugger, const char *operand) {
    (void)operand;
    replay_allow_c_modules(debugger->replay);
    return debug_begin(debugger);
}

static bool help(struct debugger *debugger, const char *operand) {
    const char *ignored;
    const struct debug_command *wanted = debug_find_command(operand, &ignored);
    struct grid grid = {0};
    for (const struct debug_command *command = DEBUG_COMMANDS; command->name; command++) {
        if (wanted && command != wanted) continue;
        grid_add_row(&grid);
        grid_add(&grid, "%s %s", command->name, command->operands ?: "");
        grid_add(&grid, "%s", command->aliases[0] ?: "");
        grid_add(&grid, "%s", command->summary);
    }
    grid_finish(&grid, &debugger->session->report);
    if (wanted) return true;
    buffer_append_text(&debugger->session->report,
                       "\nAnything else is Lua, run in the selected frame: count = 0, t[1], f(x).\n"
                       "An empty line repeats a step, and Ctrl-C stops running code.\n");
    return true;
}

static bool quit(struct debugger *debugger, const char *operand) {
    (void)operand;
    debugger->is_over = true;
    return true;
}

const struct debug_command DEBUG_COMMANDS[] = {
    {"bt", {"where", "backtrace"}, NULL, "show the stack", .function = debug_backtrace},
    {"up", {"u"}, "[N]", "select the caller's frame", .function = debug_up},
    {"down", {"d"}, "[N]", "select the frame that it called", .function = debug_down},
    {"frame", {"f"}, "[N]", "select frame N, or show this one", .function = debug_frame},
    {"list", {"l"}, "[PLACE]", "show the source, and then more of it", .function = debug_list},
    {"locals", {0}, NULL, "show the frame's locals and upvalues", .function = debug_locals},
    {"print", {"p"}, "EXPR", "show a value", .function = debug_print},
    {"snapshot",
     {0},
     NULL,
     "show the stack and variables that the run kept",
     .function = debug_snapshot},
    {"emits", {0}, "[N|all]", "show the output so far", .function = debug_emits},
    {"step", {"s"}, NULL, "run to the next line, into calls and coroutines", .move = MOVE_STEP},
    {"next", {"n"}, NULL, "run to the next line, over calls", .move = MOVE_NEXT},
    {"finish", {"fin"}, NULL, "run until the innermost function returns", .move = MOVE_FINISH},
    {"continue", {"c", "cont"}, NULL, "run to the next halt or breakpoint", .move = MOVE_CONTINUE},
    {"next-record", {"nr"}, NULL, "run to the next record's first line", .move = MOVE_NEXT_RECORD},
    {"run-rest", {"rr"}, NULL, "run all records that are left", .move = MOVE_RUN_REST},
    {"restart", {"r"}, NULL, "go back to this record's first line", .move = MOVE_RESTART},
    {"break",
     {"b"},
     "PLACE [if EXPR]",
     "stop at [FILE:]LINE or a function; alone, list the stops",
     .function = break_command},
    {"delete", {"clear"}, "[N]", "remove a breakpoint, or all", .function = delete_breakpoint},
    {"reload", {0}, NULL, "try the edited files on these records", .function = debug_reload},
    {"diff", {0}, NULL, "show how the files differ from the run's", .function = debug_diff},
    {"commit",
     {0},
     "[--retry|--keep|--redo]",
     "ship the files, as darn patch does",
     .function = debug_commit},
    {"save", {0}, "FILE", "write the record as a small input", .function = debug_save},
    {"correct", {0}, "TEXT", "replace the parked record with TEXT", .function = debug_correct},
    {"retry", {0}, NULL, "run the event's records again, and leave", .function = debug_retry},
    {"allow", {0}, NULL, "let the replay load C modules", .function = allow},
    {"help", {"h", "?"}, "[COMMAND]", "show this help", .function = help},
    {"quit", {"q", "exit"}, NULL, "leave", .function = quit},
    {0},
};

static bool is_named(const struct debug_command *command, struct slice word) {
    const char *names[] = {command->name, command->aliases[0], command->aliases[1]};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && slice_equal(word, slice_of_text(names[i]))) return true;
    }
    return false;
}

/* An expression, a record and a file's name can begin with almost anything. */
static bool continues_lua(const struct debug_command *command, const char *operand) {
    if (command->function == debug_correct) return false;
    if (command->function == debug_print || command->function == debug_save) return *operand == '=';
    return entry_continues_lua(operand);
}

/* None of these is valid Lua. */
static const char *translate_from_gdb(const char *line) {
    static const char *const PHRASES[][2] = {
        {"info locals", "locals"}, {"info args", "locals"},       {"info stack", "bt"},
        {"info break", "break"},   {"info breakpoints", "break"}, {"info frame", "frame"},
    };
    for (size_t i = 0; i < COUNT_OF(PHRASES); i++) {
        if (strcmp(line, PHRASES[i][0]) == 0) return PHRASES[i][1];
    }
    return line;
}

const struct debug_command *debug_find_command(const char *line, const char **operand) {
    struct slice word = entry_first_word(translate_from_gdb(line), operand);
    for (const struct debug_command *command = DEBUG_COMMANDS; command->name; command++) {
        if (is_named(command, word)) return continues_lua(command, *operand) ? NULL : command;
    }
    return NULL;
}

static bool make_move(struct debugger *debugger, enum move move) {
    if (!replay_move(debugger->replay, move, &debugger->session->err)) return false;
    if (move >= MOVE_NEXT_RECORD) debugger->shown_record.size = 0;
    debug_show_standpoint(debugger);
    return true;
}

/* To Lua, a misspelt command is a variable that is nil. */
static bool evaluate(struct debugger *debugger, const char *line) {
    struct buffer *report = &debugger->session->report;
    bool ok = debug_print(debugger, line);
    if (ok && !slice_equal(buffer_slice(report), slice_of_text("nil\n"))) return true;
    struct text_list names = {0};
    for (const struct debug_command *command = DEBUG_COMMANDS; command->name; command++) {
        LIST_PUSH_IN(&debugger->arena, &names, command->name);
    }
    const char *rest;
    struct slice word = arena_copy(&debugger->arena, entry_first_word(line, &rest));
    const char *closest = word.size > 3 ? text_closest(word.data, names.items, names.count) : NULL;
    if (closest && strcmp(closest, word.data) != 0 && !strchr(line, '(')) {
        buffer_format(report, "(%s is taken as Lua; the command is '%s')\n", word.data, closest);
    }
    return ok;
}

bool debug_execute(struct debugger *debugger, const char *line) {
    const char *operand;
    const struct debug_command *command = debug_find_command(line, &operand);
    if (!command) return evaluate(debugger, line);
    /* A record's trailing spaces are part of it. */
    struct slice rest = slice_of_text(operand);
    while (command->function != debug_correct && rest.size > 0 &&
           isspace((unsigned char)rest.data[rest.size - 1])) {
        rest.size--;
    }
    if (rest.size > 0 && !command->operands) {
        return error_set(&debugger->session->err, "%s takes nothing after it; for Lua, write: p %s",
                         command->name, line);
    }
    if (!command->function) return make_move(debugger, command->move);
    return command->function(debugger, arena_copy(&debugger->arena, rest).data);
}
