/* A *call* is a JSON array of strings: a run's id or "0", a verb, and the verb's operands. It is
 * answered as a command is, with standard output, standard error and an exit status. The verb
 * "darn" takes any command line, and "enter" the nodes and an entry of the REPL; the others give
 * what no command prints, as JSON. */
#pragma once

#include "core/client/session.h"

void calls_send(int descriptor, struct slice call);
/* Carries out the calls that come from the socket, and writes one byte with each one's exit status
 * back to it. At its end, or at a lasting interrupt, this closes the session. */
void calls_serve(struct session *session, int descriptor);
