/* An executor's part in writing to PostgreSQL exactly once. A stretch that wrote claims its row in
 * darn_commits, pledges, and commits. Unless the master then hears of the commit, the task's next
 * attempt only *settles* the pledge, from that table. */
#pragma once

#include "core/net/messages/pledge.h"
#include "core/task/workbench.h"

/* These bracket attempt_run(). Ending may replace the report, in `arena`. */
void commit_begin_stretch(struct workbench *bench, const struct assignment *assignment);
void commit_end_stretch(struct workbench *bench, const struct assignment *assignment,
                        struct arena *arena, struct report *report);

void commit_settle(struct workbench *bench, const struct assignment *assignment,
                   struct arena *arena, struct report *report);

/* Waits until the master has stored the pledge. Only then may its transaction commit. */
bool commit_pledge(struct workbench *bench, const struct pledge *pledge, struct error *err);
