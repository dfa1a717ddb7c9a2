/* Sees each of a worker's evaluations through to exactly one answer, whatever its evaluator does.
 * The evaluator is started when it is first needed, and is separate from the executor, so that it
 * answers while tasks run. */
#pragma once

#include "core/net/link.h"
#include "core/task/far/station.h"

struct desk;

/* `station` is borrowed until desk_close(), and `master` until then or desk_part(). */
struct desk *desk_open(uv_loop_t *loop, const struct station *station);
void desk_join(struct desk *desk, struct link *master);
/* Ends any open evaluation. */
void desk_part(struct desk *desk);
void desk_close(struct desk *desk);

/* False if an evaluation is already open. */
bool desk_evaluate(struct desk *desk, const struct frame *order);
void desk_interrupt(struct desk *desk);
