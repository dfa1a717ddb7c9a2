/* The functions of one stage, which are all that a host runs of its job. */
#pragma once

#include "core/model/halt.h"
#include "core/model/version.h"

#include <lua.h>

enum { JOB_FUNCTION_COUNT = SITE_ORDER + 1, JOB_NAME_BYTES = 128 };

struct job_function {
    char name[JOB_NAME_BYTES]; /* As in "job.map"; empty if the job has no such function. */
    const char *source;        /* Lua's own pointer to its chunk name. */
    uint32_t line;
    int reference; /* In the registry. */
};

struct job {
    struct job_function functions[JOB_FUNCTION_COUNT]; /* By the site where each runs. */
    bool lacks_map; /* The function of SITE_MAP is that of stage_pass_records_on(). */
    enum combiner combiner;
    enum reducer reducer;
    uint64_t top;
    bool sorts_values;
    const struct job_join *join; /* If not NULL, the function of SITE_REDUCE is the join's. */
};

/* The fields that describe a stage, for lists of names. */
#define STAGE_FIELDS "map", "combine", "order_by", "top", "reduce", "reduce_partition", "finish"

/* In each of these, `path` is how a user would reach the table on top, as in "job.stages[2]". */

/* Gives the host's job what the table on top has of a stage. [-0, +0, v] */
void stage_read(lua_State *L, const char *path);
/* The same for setup and teardown alone. [-0, +0, v] */
void stage_read_brackets(lua_State *L, const char *path);
/* The same for map alone. [-0, +0, v] */
void stage_read_map(lua_State *L, const char *path);
/* Gives the host's job a map that emits what the stage before it did. [-0, +0, m] */
void stage_pass_records_on(lua_State *L, const char *path);

static inline bool job_has_function(const struct job *job, enum site site) {
    return job->functions[site].name[0] != '\0';
}

/* What a job calls a built-in combiner. */
const char *job_combiner_name(enum combiner combiner);
