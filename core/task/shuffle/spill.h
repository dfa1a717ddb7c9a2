/* Turns a table of pairs into a run: partitioned, sorted, folded and written. */
#pragma once

#include "core/task/shuffle/collector.h"
#include "core/task/shuffle/pair_table.h"

/* Writes the run after those in `written`, adds it there, and empties the table, which must hold a
 * pair. Values whose position is below `fold_end` are offered to the settings' fold(). */
bool spill_table(struct pair_table *table, const struct collector_settings *settings,
                 uint64_t fold_end, struct written *written, struct error *err);
