/* An agent's worker processes and their folders, kept in step with the gateway's roster. */
#pragma once

#include "core/net/messages/pool.h"
#include "core/node/agent/agent.h"
#include "storage/telemetry/recorder.h"

#include <uv.h>

struct hands;

/* `plan` and `recorder`, which is the agent's own, are borrowed. */
struct hands *hands_open(uv_loop_t *loop, const struct agent_plan *plan, struct recorder *recorder);
/* Copies the roster. False, and nothing changes, if it is malformed. */
bool hands_follow(struct hands *hands, const struct roster *roster);
/* Stops the workers and keeps their folders. It frees itself once they have gone. */
void hands_close(struct hands *hands);
