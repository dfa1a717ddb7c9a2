/* Turns Ctrl-C into a request to stop, and SIGTERM and SIGHUP into a lasting one. */
#pragma once

#include "core/base/interrupt.h"

/* From here on, blocking calls fail with EINTR on a request, and a write to a closed pipe or past
 * a size limit fails instead of killing. A second Ctrl-C ends the process at once. */
void interrupt_catch(void);
