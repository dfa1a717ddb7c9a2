#pragma once

/* Runs one of darn's own processes: `darn node master|worker|executor ...`, given the arguments
 * after "node". Returns its exit status. */
int node_main(int argument_count, char **arguments);
