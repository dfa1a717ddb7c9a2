/* Whether a replay has come to the halt that the run recorded. */
#pragma once

#include "debugger/replay/standpoint.h"

/* Sets the fidelity of a live standpoint to matched or diverged, with a reason in `arena`. */
void fidelity_judge(struct standpoint *standpoint, const struct halt *recorded,
                    struct arena *arena);
