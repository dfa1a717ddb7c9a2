/* Gives a test a web server of its own, on two loopback ports. Jobs find them in the variables SITE
 * and STRANGER, as in "http://127.0.0.1:40000".
 *
 *     /echo               the request as it arrived, with some headers to read
 *     /body               the request's body
 *     /status/N           that status
 *     /flaky/N/K          that status K times, and then 200; a 429 says to retry after a second
 *     /redirect/N/URL     that status, with the URL as its Location
 *     /bytes/N            that many
 *     /headers/N          that many headers of a kilobyte
 *     /bucket             an empty S3 bucket, which finds every part of an upload too large
 *     /meet/N             waits until N requests have come to such a path, and gives the path
 *     /guarded            401, with the request, unless its bearer is the text of the file `token`
 *     /login              JSON whose access_token is swordfish/1
 *     /drop, /hang        closes without an answer; never answers
 *
 * More may follow each path. */
#pragma once

#include "tests/e2e/debug_rig.h"

/* These include darn_setup() and darn_teardown(). */
void web_setup(void);
void web_teardown(void);

/* The ports stay reserved while it is stopped, and refuse connections. */
void web_start(void);
void web_stop(void);

/* The file `requests` has a line for each: milliseconds, connection, method, path and body. */
long web_count(const char *pattern);
/* From the first request that matches to the last. */
long web_span_ms(const char *pattern);
