/* Every test runs under a cap on memory and CPU time, which holds for each of its processes alone.
 * Beyond it an allocation fails, or SIGXCPU ends the process. Memory is what a process has mapped
 * for itself, touched or not. A test of a limit sets a cap near what the refusal needs: here for
 * code that it calls, and with darn_cap() for commands. */
#pragma once

enum { USUAL_CAP_MEGABYTES = 4096, USUAL_CAP_SECONDS = 300 };

/* Allows so much more than the test has used so far. ASan holds on to 256 MB of what is freed. */
void cap_test(unsigned megabytes, unsigned seconds);
