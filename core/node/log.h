/* The log of a master, a gateway or an agent: lines on its standard error, each with its time and
 * node, and safe to show on a terminal. */
#pragma once

#include "core/model/secret.h"
#include "storage/telemetry/recorder.h"

enum { LOG_PRINTED_LIMIT_BYTES = 256 << 20 };

/* The log becomes this process's standard error, which its workers inherit. A log that cannot be
 * written, now or later, loses lines and stops nothing. `secrets` are borrowed, and masked. */
void log_open(const char *path, const struct secret_list *secrets);
/* The master's own lines also go to `recorder`, which is borrowed. NULL stops that. */
void log_copy_to(struct recorder *recorder);
uint64_t log_size(void);

__attribute__((format(printf, 1, 2))) void log_note(const char *format, ...);
__attribute__((format(printf, 2, 3))) void log_as(const char *node, const char *format, ...);
/* Returns the number of bytes that it added. */
size_t log_lines(const char *node, struct slice lines);
