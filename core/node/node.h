#pragma once

/* Runs one of darn's own processes: `darn node ROLE ...`, given the arguments after "node".
 * Returns its exit status. */
int node_main(int argument_count, char **arguments);
