/* Some changes to a job leave its finished work meaningless, whatever that work would now emit. */
#pragma once

#include "core/model/run.h"

struct reshaping {
    uint32_t from;    /* The first phase whose work is void; NO_PHASE if none. */
    const char *what; /* As in "the combiner"; NULL if none. */
    bool needs_plan;  /* The range or list is another, so it must be split again. */
};

struct reshaping reshaping_between(const struct job_shape *before, const struct job_shape *after);

/* Where --redo begins: with the first stage that the change can have touched, or if there is none,
 * with the first of all. */
uint32_t reshaping_redo_from(const struct job_shape *before, const struct job_shape *after);
/* Whether the job has several stages, and the change cannot have touched the one of this phase. */
bool reshaping_spares(const struct job_shape *before, const struct job_shape *after,
                      uint32_t phase);
