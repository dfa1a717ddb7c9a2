/* What Lua's own compiler says of a piece of source. None of the source is run. */
#pragma once

#include "core/base/list.h"

bool syntax_is_sound(struct slice code);

/* Whether more lines could make it an expression or statements. */
bool syntax_is_unfinished(const char *code);
/* Whether `statements` would use a local called `name` that was declared before them. */
bool syntax_uses_local(const char *statements, const char *name);
