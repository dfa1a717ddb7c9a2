/* The work of inspect_job(), for a process that can afford to crash. It takes over SIGALRM. */
#pragma once

#include "core/model/run.h"

/* A job is loaded once to learn its parameters, and if it has any, again with their values. */
enum { EXAMINE_LOAD_LIMIT = 2 };

/* As inspect_job(), except that the version's files must be a list in `arena`. */
bool examine_job(struct version *version, const struct settings *settings,
                 const struct slice *rehearsal, struct arena *arena, struct buffer *items,
                 struct error *err);

/* Refuses so many bytes of code and parameters, if they are more than a version may have. */
bool examine_check_size(const char *job, uint64_t bytes, struct error *err);
