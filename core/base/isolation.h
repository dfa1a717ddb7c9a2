/* For job code that runs in a forked copy of this process. */
#pragma once

#include "core/base/error.h"

/* Cuts the child off from the parent's handlers, terminal and input, and from outliving it. Then it
 * enters `directory`. */
bool isolation_enter(const char *directory, struct error *err);
