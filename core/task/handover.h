/* Turns one stage's results into the next stage's records. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/workbench.h"

/* Writes one run, whose partitions are the next stage's splits: equal shares of the results, in
 * their final order. So what that stage sees does not depend on how this one was cut up. An entry
 * is a result as results.h stores it, and its position is its index among all. */
void handover_write(struct workbench *bench, const struct assignment *assignment,
                    struct arena *arena, struct report *report);
