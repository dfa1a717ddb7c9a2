/* What `require` finds: first the version's files, then the settings' module paths, then what is
 * installed on the machine. Lua files that merely lie near the job are never read at run time,
 * since other nodes would lack them. */
#pragma once

#include "core/model/version.h"

#include <lua.h>

/* Lets inspection add to a version while the job loads. */
struct module_finder {
    /* NULL if there is no such module. The file lasts until the next call. [-0, +0, v] */
    const struct source_file *(*find)(struct module_finder *finder, lua_State *L, const char *name);
};

/* The C module of just this name, or NULL. */
const struct side_file *modules_find_c(const struct version *version, struct slice name);

/* Sets package.path, package.cpath and package.searchers. [-0, +0, m] */
void modules_install(lua_State *L);
/* Pushes the start of package.cpath: a template and a ";" for each --lib. [-0, +1, m] */
void modules_push_c_libs(lua_State *L);

/* Compiles source text, which may start with a byte-order mark or a #! line. [-0, +1, v] */
void modules_push_chunk(lua_State *L, const struct source_file *file);
/* The text that modules_push_chunk() compiles. Its lines keep their numbers. */
struct slice modules_code_of(const struct source_file *file);
