/* A *clue* is text without which a record cannot pass a record condition. Looking for it costs a
 * fraction of a call into Lua, which is then made only for the records that have it. */
#pragma once

#include "core/base/slice.h"

/* Part of `condition`, or empty. There is one if the condition is, or starts with before an `and`,
 * record == "text", record:find("pattern") or record:match("pattern"). */
struct slice clue_of(const char *condition);

/* `clue` must not be empty. */
bool clue_is_in(struct slice clue, struct slice record);
