/* Which lines of a file have code. Lua tells this only of functions that exist, and a nested one
 * exists only once the code around it has run, so this reads the compiled form instead. */
#pragma once

#include "core/model/version.h"

struct code_line {
    uint32_t number; /* 0 if there is none. */
    /* The top level also has an instruction on the first and last lines of each function that it
     * defines. Nobody who puts a breakpoint there means those. */
    bool is_in_function;
};

/* Finds the first line with code from `line` on. False if the file does not compile. */
bool code_lines_find(const struct source_file *file, uint32_t line, struct code_line *found,
                     struct error *err);
