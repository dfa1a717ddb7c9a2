/* Whether the user wants this process to stop what it is doing. Whatever waits without a bound
 * looks here, at least after EINTR. */
#pragma once

#include <stdbool.h>

/* Safe in a signal handler. A lasting request is one that interrupt_clear() leaves. */
void interrupt_request(bool is_lasting);
bool interrupt_is_requested(void);
bool interrupt_is_lasting(void);
/* Forgets a request that has been acted on. */
void interrupt_clear(void);
