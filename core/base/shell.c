#include "core/base/shell.h"

#include "core/base/buffer.h"

const char *shell_word(const char *text, struct arena *arena) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789+,-./:=@_";
    struct buffer word = {0};
    for (; *text; text++) {
        bool is_plain = strchr(PLAIN, *text) || (unsigned char)*text >= 0x80;
        /* After a backslash, a line end would vanish. */
        buffer_format(&word, is_plain ? "%c" : *text == '\n' ? "\"%c\"" : "\\%c", *text);
    }
    const char *copy = arena_copy(arena, buffer_slice(&word)).data;
    buffer_free(&word);
    return copy;
}

const char *shell_path(const char *path, struct arena *arena) {
    return arena_format(arena, "%s%s", *path == '-' ? "./" : "", shell_word(path, arena));
}
