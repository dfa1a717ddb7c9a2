/* Hosts differ in their time zones, and a result must not depend on which of them ran a task. */
#pragma once

#include "core/model/run.h"

/* Makes this process's zone the run's TZ, unless the run has one. */
void own_zone_pass_on(struct settings *settings, struct arena *arena);
