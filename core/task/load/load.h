/* The load phase: puts all results into the output table in one transaction, or else parks the rows
 * that the table refuses and leaves it as it was. The transaction's row in darn_commits tells a
 * later attempt that it has nothing left to do. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/workbench.h"

/* Fills `report`, in `arena`. */
void load_run(struct workbench *bench, const struct assignment *assignment, struct arena *arena,
              struct report *report);
