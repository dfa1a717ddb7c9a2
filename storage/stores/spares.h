/* The partitions of a finished run are *spare*. With them, a change to its output runs nothing
 * again. Only the run that finished last in a home keeps them, so they never pile up.
 *
 * `folder` is a run's, and the caller holds its lock. A failure costs only space or recomputing, so
 * none is reported. */
#pragma once

void spares_set_aside(const char *folder);
/* Puts them back for the run's workers, if they are still there. */
void spares_take_back(const char *folder);
void spares_remove_others(const char *folder);
