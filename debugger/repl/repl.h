#pragma once

#include "core/client/arguments.h"
#include "core/client/session.h"

/* `darn repl`. */
command_function repl_main;

/* Whether a command line that has ended with its run held should go on in repl_attend(). */
bool repl_should_attend(const struct text_list *words);
/* Lets the user repair the session's run, and ends as the command that it stands in for would have.
 * Only the run's result goes to standard output. */
enum exit_status repl_attend(struct session *session);
