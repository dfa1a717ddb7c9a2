#pragma once

#include "core/client/session.h"

/* The REPL's side of `complete` in prompt.h: commands, their options, files, events, nodes, and the
 * Lua names that `nodes` have. If the run cannot be asked, it offers less. */
void completion_gather(struct session *session, const char *nodes, struct slice line,
                       size_t word_bytes, struct arena *arena, struct text_list *words);
