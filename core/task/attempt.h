/* Runs job code on the records of one assignment: the life of one Lua state. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/workbench.h"

/* Fills `report`, in `arena`. A source that could not be read gives ATTEMPT_FAILED, even where the
 * depot was at fault. */
void attempt_run(struct workbench *bench, const struct assignment *assignment, struct arena *arena,
                 struct report *report);
