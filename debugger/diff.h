/* The difference between two texts, line by line. */
#pragma once

#include "core/base/buffer.h"

/* Appends the hunks of a unified diff with three lines of context: nothing if the texts are equal.
 * The time is linear in their size. The diff is a shortest one unless it has over a thousand lines.
 */
void diff_append_hunks(struct buffer *out, struct slice before, struct slice after);
