/* Keeps a copy of input that could otherwise be read only once. */
#pragma once

#include "core/base/error.h"

/* Copies the rest of `descriptor`, durably, to a new file in `folder`, which is made if need be.
 * Returns the copy's absolute path, to be released with free(). Errors call the input `name`. */
char *spool_copy(int descriptor, const char *name, const char *folder, struct error *err);
