/* How every command that sets a run to work ends. */
#pragma once

#include "core/client/session.h"

/* Lets the run work until it is done or stands still, delivers its result and reports. If the
 * request detaches the run, prints its id instead. The session no longer follows it afterwards. */
enum exit_status follow_run(struct session *session, struct follow_request request);
