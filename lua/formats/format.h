/* What each format provides. Its *reader* is a userdata with all that the records of one file
 * share. */
#pragma once

#include "core/model/input.h"
#include "lua/values/stack.h"

/* Every reader begins with this. */
struct format_reader {
    const struct input_file *file;
    /* Pushes the record. The reader is on top of the stack. [-0, +1, v] */
    void (*push_record)(lua_State *L, struct format_reader *reader, struct slice text);
};

/* Pushes a reader, which borrows `input` and `file`. [-0, +1, v] */
typedef void format_opener(lua_State *L, const struct input_shape *input,
                           const struct input_file *file);

/* The same for a *narrow* reader, which need build only the fields in the set on top, which lasts
 * as long as the state; see narrowing.h. Its user value NARROW_RECORD holds the record last pushed,
 * which it may fill again if that is still there. [-0, +1, v] */
typedef format_opener narrow_format_opener;
enum { NARROW_RECORD = 1 };

/* Raises with a message as lua_pushfstring() makes it. Records that fail with one `format` and one
 * `column`, which may be "", make one event, so that each kind can be skipped or repaired alone. */
int format_raise(lua_State *L, const char *column, const char *format, ...);
