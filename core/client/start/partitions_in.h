/* The choice of --partitions-in. */
#pragma once

#include "core/model/run.h"

/* `text` is NULL for the default. `settings->directory` must be set. */
bool partitions_in_read(const char *text, struct arena *arena, struct settings *settings,
                        struct error *err);
/* For a URL, settles how the run reaches it. */
bool partitions_in_settle(struct settings *settings, struct arena *arena, struct error *err);
/* Refuses a URL that cannot be written, with the access in use. */
bool partitions_in_check(const struct run *run, struct error *err);
