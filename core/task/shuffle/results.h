/* Takes pairs that are results, already in order, and leaves them as one run of one partition in a
 * depot. Each is filed under the group key and position of the record that emitted it, so that
 * merging puts results in their final order. Records are all or nothing, as in a collector, and
 * memory stays at about a chunk however much one emits. */
#pragma once

#include "core/base/encoding/datum.h"
#include "core/task/shuffle/depot.h"

struct results *results_create(struct depot *depot, uint64_t output);
void results_free(struct results *results);

/* (`group`, `position`) must rise. `group` may be empty, and is borrowed until the record ends. */
void results_begin(struct results *results, struct slice group, uint64_t position);
bool results_add(struct results *results, struct slice key, const struct datum *value,
                 struct error *err);
bool results_commit(struct results *results, struct error *err);
void results_rollback(struct results *results);

bool results_finish(struct results *results, struct written *written, struct error *err);

/* Recovers the emitted key and MessagePack value from a merged entry's key and value. */
void results_unpack(struct slice group, struct slice stored, struct slice *key,
                    struct slice *value);
