/* Finds the modules that Lua source names in calls of `require`, without running it. */
#pragma once

#include "core/base/list.h"

struct requirement {
    const char *name;
    bool is_prefix; /* As in require("formats." .. kind). */
};
DEFINE_LIST(requirement_list, struct requirement);

/* Appends to `found`, in `arena`. It sees `require "x"`, `require("x")` and `pcall(require, "x")`,
 * outside comments and strings. */
void scan_requirements(struct slice code, struct arena *arena, struct requirement_list *found);
