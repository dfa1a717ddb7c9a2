/* Input for a worker that may lack the master's disk. */
#pragma once

#include "core/task/far/courier.h"

/* Changes the path of each file to one at which this process reads just what was planned: the file
 * itself if this machine has it, and otherwise a master:// URL. The paths are good until the next
 * call. `courier` is borrowed for as long. */
void far_input_route(struct input_file_list *files, struct courier *courier, struct arena *arena);
