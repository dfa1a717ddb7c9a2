/* Carries out the REPL's entries. Each becomes one of darn's commands, but for the REPL's own. */
#pragma once

#include "core/client/session.h"

struct interpreter {
    struct session *session;
    char *nodes;   /* Where Lua and shell commands run. */
    char *refused; /* The last change that needed --keep or --redo, or NULL. */
    bool wants_to_quit;
};

void interpreter_free(struct interpreter *interpreter);

/* Checks the names with the run, and says what is wrong with them. */
enum exit_status interpreter_choose_nodes(struct interpreter *interpreter, const char *nodes);
enum exit_status interpreter_carry_out(struct interpreter *interpreter, const char *entry);
