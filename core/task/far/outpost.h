/* An *outpost* is a process that runs a job's code without the master's disk: a remote worker's
 * executor or evaluator, or a remote client and its children. In any other process the functions
 * below fetch and change nothing. */
#pragma once

#include "core/model/run.h"

/* What is fetched goes into `folder`, which the run's other processes on this machine may share.
 * It waits up to `patience_ms` for a master that is away. Both texts are copied. */
void outpost_open(const char *master_address, const char *folder, uint64_t patience_ms);
bool outpost_is_open(void);
void outpost_close(void);

/* Gets the version's side files and C modules onto this machine, and points `settings` at them. */
bool outpost_supply(const struct version *version, struct settings *settings, struct error *err);
/* See far_input.h. */
void outpost_route(struct input_file_list *files, struct arena *arena);
