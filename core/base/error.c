#include "core/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* `cause` may be "". It and the arguments may point into `err`. */
__attribute__((format(printf, 3, 0))) static void
set_message(struct error *err, const char *cause, const char *format, va_list arguments) {
    struct error fresh;
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    size_t used = strlen(fresh.message), room = sizeof fresh.message - used;
    if (*cause) snprintf(fresh.message + used, room, ": %.*s", (int)room, cause);
    *err = fresh;
}

void error_format(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(err, "", format, arguments);
    va_end(arguments);
}

void error_format_errno(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(err, strerror(errno), format, arguments);
    va_end(arguments);
}

void error_format_prefix(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(err, err->message, format, arguments);
    va_end(arguments);
}
