/* A *sitting* is the Lua state in which one node runs what users type. Its work is done by the Lua
 * files of this folder, starting at boot.lua, over the functions of native.h. */
#pragma once

#include "core/net/messages/evaluating.h"

struct sitting;

struct sitting *sitting_create(void);
void sitting_free(struct sitting *sitting);

/* Runs the order's code. `evaluation` belongs to `arena`.
 * If the state does not survive, the next order starts another from its `memory`. */
void sitting_evaluate(struct sitting *sitting, const struct evaluation_order *order,
                      struct arena *arena, struct evaluation *evaluation);
/* Ends the code of the order in hand, and says whether there is one. Safe in a signal handler. */
bool sitting_interrupt(struct sitting *sitting);
