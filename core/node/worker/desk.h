/* Sees each of a worker's evaluations through to exactly one answer, whatever its evaluator does.
 * The evaluator is started when it is first needed, and is separate from the executor, so that it
 * answers while tasks run. */
#pragma once

#include "core/net/link.h"

struct desk;

/* `master` is borrowed until desk_close(). */
struct desk *desk_open(uv_loop_t *loop, uint32_t worker, struct link *master);
void desk_close(struct desk *desk);

/* False if an evaluation is already open. */
bool desk_evaluate(struct desk *desk, const struct frame *order);
void desk_interrupt(struct desk *desk);
