/* The file of a run's skipped records: TSV with the columns phase, file, line, error and record. */
#pragma once

#include "debugger/events/walk.h"

/* Replaces the file at `path`, durably, with every record that is now skipped. */
bool rejects_write(const struct run_view *view, const char *path, struct error *err);
