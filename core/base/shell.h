/* Text for the commands that hints offer, which users paste into a shell. */
#pragma once

#include "core/base/arena.h"

/* One word that a shell reads as `text`. It uses backslashes, since hints stand in quotes. */
const char *shell_word(const char *text, struct arena *arena);
/* The same for an operand that is a path, which must not pass for an option. */
const char *shell_path(const char *path, struct arena *arena);
