/* Adds to a version the modules that its code requires from the job's folder and the libs. */
#pragma once

#include "core/model/run.h"
#include "lua/job/modules.h"

struct gatherer {
    struct module_finder finder; /* For the modules that only loading the job reveals. */
    struct version *version;     /* Its files must be a list in `arena`. */
    struct arena *arena;
    struct text_list folder_names; /* As reports show them; "" or ending in "/". */
    struct text_list folder_paths; /* Absolute, ending in "/". */
    size_t scanned_count;          /* Of the version's files. */
};

void gather_init(struct gatherer *gatherer, struct version *version,
                 const struct settings *settings, struct arena *arena);

/* Compiles and scans each file that has not been yet, including those that this adds. [-0, +0, v]
 */
void gather_named_modules(struct gatherer *gatherer, lua_State *L);

/* Puts the files in the order that `struct version` asks for. */
void gather_sort(struct version *version);
