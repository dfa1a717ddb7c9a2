/* What the files behind debug.h share. */
#pragma once

#include "core/client/session.h"
#include "debugger/repl/prompt.h"
#include "debugger/replay/replay.h"

struct debugger {
    struct session *session; /* Its report gathers what is to be shown, and its error is ours. */
    struct prompt *prompt;
    struct replay_listener listener;
    struct replay_plan plan;
    struct replay *replay;
    struct arena arena; /* For one command. */

    uint32_t frame;
    uint32_t next_listed_line; /* Where a bare `list` goes on; 0 for around the frame's line. */
    size_t listed_file;        /* Which of the version's files that line is in. */
    struct buffer shown_record;
    struct buffer unfinished_print; /* The start of a line that job code is writing. */

    bool is_over;
    enum exit_status status;
};

struct debug_command {
    const char *name;
    const char *aliases[2];
    const char *operands; /* For help; NULL if it takes none. */
    const char *summary;
    /* `operand` is the rest of the line. False leaves the reason in the session's error. */
    bool (*function)(struct debugger *debugger, const char *operand);
    enum move move; /* If there is no function. */
};
extern const struct debug_command DEBUG_COMMANDS[]; /* Ended by one without a name. */

/* debug.c */

/* Writes out the session's report, made harmless to a terminal. */
void debug_flush(struct debugger *debugger);
/* Goes to the scope's first halt and shows it. */
bool debug_begin(struct debugger *debugger);
/* Reads all of `text` as a number. `what` is for the error, as in "a line number". */
bool debug_read_number(struct debugger *debugger, const char *text, const char *what,
                       uint32_t *number);

/* commands.c */

/* Carries out a command, or Lua. */
bool debug_execute(struct debugger *debugger, const char *line);
/* NULL if the line is Lua. `*operand` points into it. */
const struct debug_command *debug_find_command(const char *line, const char **operand);

/* view.c: each appends to the session's report. */

/* Tells where the replay has come to, and selects its innermost frame. */
void debug_show_standpoint(struct debugger *debugger);
/* What a newcomer would most likely type next. */
void debug_show_hint(struct debugger *debugger);
void debug_show_c_modules(struct debugger *debugger);
/* Also selects it. */
void debug_show_frame(struct debugger *debugger, uint32_t index);
void debug_show_frame_heading(struct debugger *debugger, const struct stack_frame_list *stack,
                              uint32_t index);
/* Returns how many the frame has. */
size_t debug_show_variables(struct debugger *debugger, const struct variable_list *variables,
                            uint32_t frame, int indent);
/* The stack that the run kept, with each frame's variables. */
void debug_show_snapshot(struct debugger *debugger);
/* Marks line `current`. Returns the line after the last that it showed. */
uint32_t debug_show_source(struct debugger *debugger, const struct source_file *file,
                           uint32_t first, uint32_t count, uint32_t current);

/* looking.c */

/* That of the selected frame, or else the job. */
const char *debug_present_file(const struct debugger *debugger);

bool debug_backtrace(struct debugger *debugger, const char *operand);
bool debug_up(struct debugger *debugger, const char *operand);
bool debug_down(struct debugger *debugger, const char *operand);
bool debug_frame(struct debugger *debugger, const char *operand);
bool debug_list(struct debugger *debugger, const char *operand);
bool debug_locals(struct debugger *debugger, const char *operand);
bool debug_print(struct debugger *debugger, const char *operand);
bool debug_snapshot(struct debugger *debugger, const char *operand);
bool debug_emits(struct debugger *debugger, const char *operand);

/* repair.c */

bool debug_reload(struct debugger *debugger, const char *operand);
bool debug_diff(struct debugger *debugger, const char *operand);
bool debug_commit(struct debugger *debugger, const char *operand);
bool debug_retry(struct debugger *debugger, const char *operand);
bool debug_save(struct debugger *debugger, const char *operand);
bool debug_correct(struct debugger *debugger, const char *operand);
