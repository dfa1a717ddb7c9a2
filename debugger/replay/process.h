/* The engine's hold on a player. Job code may crash or hang, so it gets a process of its own. */
#pragma once

#include "debugger/replay/script.h"

struct player_process;

/* The player sees `script`, and all that it points to, as they are now. Its answer must be awaited.
 */
struct player_process *player_process_start(const struct script *script, struct error *err);
/* Kills it. NULL is allowed. */
void player_process_end(struct player_process *process);

/* Sends `order` unless it is NULL, and waits for the answer, which belongs to `arena`. False if the
 * player is gone; the error is then a clause that says how. */
bool player_process_ask(struct player_process *process, const struct order *order,
                        struct arena *arena, struct answer *answer, struct error *err);
