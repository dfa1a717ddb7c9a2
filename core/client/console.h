/* The streams that a user reads. Whatever goes through here is harmless to a terminal. */
#pragma once

#include "core/base/error.h"
#include "core/base/slice.h"

/* Writes data: made printable for a terminal, and otherwise as it is. A closed pipe and an
 * interrupt fail with an empty message, since the user knows of them. */
bool console_write(int descriptor, const char *name, struct slice bytes, struct error *err);

/* These write to standard error, where a failure has nowhere to be reported. */
void console_show(struct slice lines);
__attribute__((format(printf, 1, 2))) void console_say(const char *format, ...);
/* Replaces the terminal's last line, and leaves the cursor on it. */
void console_redraw(struct slice line);

/* The columns of the terminal on standard error; 0 if there is none that can redraw a line. */
size_t console_width(void);
