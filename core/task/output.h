/* The last phase: merges the results into their final order, and writes them to a draft that the
 * master publishes. It is one record, and runs no job code. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/workbench.h"

/* Fills `report`, in `arena`. */
void output_write(struct workbench *bench, const struct assignment *assignment, struct arena *arena,
                  struct report *report);
