/* Keeps a copy of input that could otherwise be read only once. */
#pragma once

#include "core/base/error.h"

typedef bool spool_writer(void *context, int descriptor, struct error *err);

/* Has `write` fill a new file in `folder`, which is made if need be, and makes it durable. Returns
 * its absolute path, to be released with free(). Errors call the input `name`. */
char *spool_make(spool_writer *write, void *context, const char *name, const char *folder,
                 struct error *err);

/* The same with the rest of `descriptor`. */
char *spool_copy(int descriptor, const char *name, const char *folder, struct error *err);
