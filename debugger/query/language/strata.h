/* Orders a program's rules, and cuts them into as few strata as it can. A stratum ends only where a
 * rule must wait for rows from other nodes, since each end costs the front a round trip to all. */
#pragma once

#include "debugger/query/language/program.h"

/* Refuses recursion through a negation or an aggregate. */
bool strata_arrange(struct program *program, struct error *err);
