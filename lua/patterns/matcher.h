/* Runs a compiled pattern. */
#pragma once

#include "lua/patterns/program.h"

struct match {
    const char *start;
    const char *end;
    const char *marks[2 * PROGRAM_CAPTURE_LIMIT]; /* The start and end of each capture. */
};

/* Finds the first match between `from` and `end`. An anchored one must start at `from`. */
bool matcher_find(const struct program *program, const char *from, const char *end,
                  struct match *match);
