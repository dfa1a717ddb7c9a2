/* What to tell users about an executor that died. */
#pragma once

#include "core/model/halt.h"
#include "core/model/run.h"

/* `cause` is as in `struct report`. The message belongs to `arena`. */
struct halt death_halt(uint32_t cause, uint32_t phase, bool in_record, struct arena *arena);

enum site site_of_phase(uint32_t phase);
