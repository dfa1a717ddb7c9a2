/* Finds out what an input file holds. */
#pragma once

#include "core/model/input.h"

/* Fills in all of `file` but its name and path, in `arena`. Refuses a file that is plainly not what
 * `input` reads. */
bool survey_file(struct input_file *file, const struct input_shape *input, struct arena *arena,
                 struct error *err);
