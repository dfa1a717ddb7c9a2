/* Ctrl-C, SIGTERM and SIGHUP, as a request that commands look at between steps. */
#pragma once

#include <stdbool.h>

/* From here on, blocking calls fail with EINTR on a request, and writing to a closed pipe fails
 * with EPIPE. A second Ctrl-C ends the process at once. */
void interrupt_catch(void);
bool interrupt_is_requested(void);
/* Forgets a Ctrl-C that has been acted on. The other signals stand. */
void interrupt_clear(void);
