#include "core/client/console.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80 };

/* Unlike file_write_all(), this gives up on a stalled reader when interrupted. */
static bool write_bytes(int descriptor, struct slice bytes) {
    while (bytes.size) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written >= 0) {
            bytes = slice_after(bytes, (size_t)written);
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
        if (bytes.size && interrupt_is_requested()) {
            errno = EINTR;
            return false;
        }
    }
    return true;
}

bool console_write(int descriptor, const char *name, struct slice bytes, struct error *err) {
    struct buffer printable = {0};
    if (isatty(descriptor)) {
        text_append_printable(&printable, bytes, true);
        bytes = buffer_slice(&printable);
    }
    bool written = write_bytes(descriptor, bytes);
    if (!written && (errno == EPIPE || errno == EINTR)) {
        err->message[0] = '\0';
    } else if (!written) {
        error_format_errno(err, "cannot write to %s", name);
    }
    buffer_free(&printable);
    return written;
}

void console_show(struct slice lines) {
    struct buffer printable = {0};
    text_append_printable(&printable, lines, true);
    write_bytes(STDERR_FILENO, buffer_slice(&printable));
    buffer_free(&printable);
}

void console_say(const char *format, ...) {
    char line[2 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t size = strlen(line);
    line[size] = '\n';
    console_show((struct slice){line, size + 1});
}

void console_redraw(struct slice line) {
    struct buffer out = {0};
    buffer_append_byte(&out, '\r');
    text_append_printable(&out, line, false);
    buffer_append_text(&out, "\033[K");
    write_bytes(STDERR_FILENO, buffer_slice(&out));
    buffer_free(&out);
}

size_t console_width(void) {
    const char *kind = getenv("TERM");
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 || (kind && strcmp(kind, "dumb") == 0))
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}
