/* For a child process that runs job code. */
#pragma once

#include "core/base/error.h"

/* Cuts a forked child off from the parent's handlers, terminal and input, and from outliving it.
 * Then it enters `directory`. */
bool isolation_enter(const char *directory, struct error *err);

/* When the parent ends, so does this process, with the commands that it has started. It must lead
 * its own process group. Takes SIGUSR2. */
void isolation_end_with_parent(void);
