/* Runs the job's file and checks the table that it returns. */
#pragma once

#include "core/base/halt.h"
#include "core/base/version.h"

#include <lua.h>

enum { JOB_FUNCTION_COUNT = SITE_TEARDOWN + 1 };

struct job_function {
    const char *name;   /* As in "job.map"; NULL if the job has no such function. */
    const char *source; /* Lua's own pointer to its chunk name. */
    uint32_t line;
    int reference; /* In the registry. */
};

struct job {
    struct job_function functions[JOB_FUNCTION_COUNT]; /* By the site where each runs. */
    enum combiner combiner;
    enum reducer reducer;
};

/* Pushes what the job's file returns. [-0, +1, e] */
void job_run_file(lua_State *L);
/* Checks that value, on top, and fills in the host's job from it. [-0, +0, v] */
void job_read(lua_State *L);

static inline bool job_has_function(const struct job *job, enum site site) {
    return job->functions[site].name != NULL;
}

/* What a job calls a built-in combiner. */
const char *job_combiner_name(enum combiner combiner);
