/* Finds out what an input file holds. */
#pragma once

#include "core/base/input.h"

/* Fills in all of `file` but its name and path. Refuses a file that is plainly not lines of bytes.
 */
bool survey_file(struct input_file *file, struct error *err);
