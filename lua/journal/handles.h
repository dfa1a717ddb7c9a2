/* Job code reads and writes through Lua's own file methods, on stdio streams whose bottom end is
 * ours. So formats, buffering and errors are those of stock Lua, whether recorded or replayed. */
#pragma once

#include "lua/journal/state.h"

#include <fcntl.h>

/* Every `flags` is open(2)'s. */
static inline bool flags_read(int flags) {
    return (flags & O_ACCMODE) != O_WRONLY;
}

static inline bool flags_write(int flags) {
    return (flags & O_ACCMODE) != O_RDONLY;
}

/* fopen(), through the journal. `mode` must be one that io.open takes. NULL, with errno set, if it
 * fails or halts. */
FILE *handle_open(struct journal *journal, const char *path, const char *mode);

/* fopencookie(). `real` may be NULL, and otherwise lends its descriptor to C modules. */
FILE *handle_create(void *cookie, int flags, cookie_io_functions_t functions, FILE *real);

/* Pushes a closed Lua file, for the caller to fill in. [-0, +1, m] */
luaL_Stream *handle_push(lua_State *L, size_t bytes);

/* A recorded file, which takes `real`. `size` is what that had when it was opened. */
FILE *recorded_file_open(struct journal *journal, const char *path, int flags, uint64_t size,
                         FILE *real);

struct replayed_opening {
    const char *path; /* NULL for a file with no name. */
    int flags;
    bool is_recorded;      /* The recording opened it too. */
    uint64_t size;         /* Of the real file, as it was opened. */
    struct shadow *shadow; /* Shared. NULL only for a file that is read and was never written. */
};

FILE *replayed_file_open(struct journal *journal, const struct replayed_opening *opening);

/* A pipe, a device or the like, whose bytes are journalled in the order that they came. While
 * recording it reads `real`, and closes that if it `owns_real`. A replay's writes become deeds. */
struct stream_opening {
    const char *name;
    int flags;
    FILE *real;
    bool owns_real;
    bool is_command;
};

FILE *journalled_stream_open(struct journal *journal, const struct stream_opening *opening);
