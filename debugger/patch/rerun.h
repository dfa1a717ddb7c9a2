/* The child's side of a trial. */
#pragma once

#include "debugger/patch/trial.h"

/* Fills in the trial's steps, with their texts from `room` on. The process must end afterwards, and
 * dies of SIGALRM if a step outlasts its limit. */
void rerun_trial(const struct trial *trial, char *room);

uint64_t rerun_step_limit_ms(const struct trial_plan *plan, size_t step);
