/* A file that a job reads with darn.lookup. A version only names its content, which may be large
 * and is kept in the run's folder. */
#pragma once

#include "core/model/shape/input.h"

struct side_file {
    const char *name;   /* As the job wrote it. */
    const char *path;   /* Absolute, on the submitter's machine. */
    const char *digest; /* Of the content, in hexadecimal. */
    /* How the job reads it. A file that it reads in two ways is listed twice. */
    struct input_shape input;
    const char *key; /* A column or member. */
    bool repeats_keys;
};
DEFINE_LIST(side_file_list, struct side_file);
extern const struct schema side_file_schema;

/* NULL if there is none. */
const struct side_file *side_file_named(const struct side_file_list *files, const char *name);
