#include "core/node/log.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const struct secret_list *masked = &(const struct secret_list){0};
static struct recorder *copy;

void log_open(const char *path, const struct secret_list *secrets) {
    masked = secrets;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0) return;
    dup2(descriptor, STDERR_FILENO);
    close(descriptor);
}

void log_copy_to(struct recorder *recorder) {
    copy = recorder;
}

uint64_t log_size(void) {
    struct stat status;
    return fstat(STDERR_FILENO, &status) == 0 ? (uint64_t)status.st_size : 0;
}

size_t log_lines(const char *node, struct slice lines) {
    char stamp[32];
    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%F %T", localtime_r(&now, &parts));

    struct arena arena = {0};
    struct buffer out = {0};
    for (lines = secrets_mask(masked, lines, &arena); lines.size > 0;) {
        buffer_format(&out, "%s %s: ", stamp, node);
        text_append_printable(&out, slice_take_line(&lines), true);
        buffer_append_byte(&out, '\n');
    }
    arena_free(&arena);
    size_t size = out.size;
    file_write_all(STDERR_FILENO, buffer_slice(&out));
    buffer_free(&out);
    return size;
}

__attribute__((format(printf, 2, 0))) static void
log_formatted(const char *node, const char *format, va_list arguments) {
    char *text = memory_format_list(format, arguments);
    log_lines(node, slice_of_text(text));
    struct arena arena = {0};
    if (copy) recorder_log(copy, "darn", secrets_mask(masked, slice_of_text(text), &arena));
    arena_free(&arena);
    free(text);
}

void log_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_formatted("master", format, arguments);
    va_end(arguments);
}

void log_as(const char *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_formatted(node, format, arguments);
    va_end(arguments);
}
