/* What the engine's tests share, beyond the harness. */
#pragma once

#include "tests/support/darn.h"

/* Writes job.lua. `body` begins on line 1, fills in `job`, and can use `darn` and these:
 *     exists(name)  whether the file exists
 *     gate(name)    makes the file NAME.reached, then waits for the file NAME.open */
FORMATTED(1) void write_job(const char *body, ...);
void gate_await(const char *name);
void gate_open(const char *name);

/* Replaces the first `old` in the file, which must have one. */
void edit_file(const char *name, const char *old, const char *replacement);

/* Runs the polls job on its sample with two workers, until it holds on three records. */
struct ending hold_polls(const char *options);
/* Edits polls.lua, so that it takes `fallback` for a timestamp that is no number. */
void mend_polls(const char *fallback);

/* Of the newest run, which must have one: a signal for process 0 would reach the test itself. */
pid_t master_pid(void);

/* Of the newest run: "READ = DONE + FILTERED + PARKED + SKIPPED". */
void expect_accounts(const char *phase, const char *expected);
void expect_state(const char *expected);
/* How many lines of the newest run's log match the regular expression. */
long count_logged(const char *pattern);

size_t count_in(const char *text, const char *words);
size_t count_lines(const char *text);
/* Checks that no process is left, without waiting for any. */
void expect_idle(void);
