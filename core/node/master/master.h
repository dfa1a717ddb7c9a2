/* The process that schedules a run and owns its store. */
#pragma once

/* `lock` is the run's lock, already held, and `listener` its socket. Returns the exit status, once
 * nobody needs the master and its workers have gone. */
int master_main(const char *folder, int lock, int listener);
