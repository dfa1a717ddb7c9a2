/* Runs the real darn as a user would, in the test's scratch folder.
 *
 *     TestSuite(repair, .init = darn_setup, .fini = darn_teardown);
 *
 *     Test(repair, skipping_finishes_a_held_run) {
 *         darn_copy("jobs/polls.lua samples/polls.txt");
 *         expect_in(darn(EXIT_HELD, "run polls.lua polls.txt -w %d", 2).err, "3 parked");
 *         expect_text(darn_json("events", ".[0].count"), "3");
 *         darn(EXIT_DONE, "skip E1");
 *     }
 *
 * The shell reads every command, so quotes and redirections work; `darn` is on its PATH, and
 * $DARN_SOURCE is the repository. Each test has its own process: use setenv() for the environment.
 * Returned text lasts until the test ends. A test fails if any process below it writes a sanitizer
 * report or outlives it, or if a wait takes more than a minute. However it ends, its processes are
 * killed and its folder is removed. */
#pragma once

#include "core/base/memory.h"
#include "core/client/exit_status.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

#include <stdarg.h>
#include <sys/types.h>

#define FORMATTED(position) __attribute__((format(printf, position, (position) + 1)))

/* The text of the enclosing function's format and the arguments after it. */
#define EXPANDED(format)                                    \
    ({                                                      \
        va_list values;                                     \
        va_start(values, format);                           \
        const char *expanded = expand_list(format, values); \
        va_end(values);                                     \
        expanded;                                           \
    })

__attribute__((format(printf, 1, 0))) const char *expand_list(const char *format, va_list values);

void darn_setup(void);
void darn_teardown(void);
/* From now on `darn` is the optimised build: for large inputs, memory limits and crashes. */
void darn_use_release(void);
/* The same, and later commands get this cap in place of the usual one; see cap.h. */
void darn_cap(unsigned megabytes, unsigned seconds);
/* Unsets those whose names match an extended glob, in either case. */
void forget_variables(const char *pattern);
/* Copies files of the repository, named with spaces between, into the scratch folder. */
void darn_copy(const char *paths);

/* In the foreground */

enum { ANY_STATUS = -1 };

struct ending {
    int status; /* 128 + the signal, if one ended the command. */
    const char *out;
    const char *err;
};

/* Runs `darn ARGUMENTS`, which must exit with `status`. Standard input is empty. */
FORMATTED(2) struct ending darn(int status, const char *arguments, ...);
/* The same, with `input` on standard input, which is a pipe. */
FORMATTED(3) struct ending darn_fed(const char *input, int status, const char *arguments, ...);
/* Runs any shell command, which must succeed. Returns its output without the last newline. */
FORMATTED(1) const char *shell(const char *command, ...);
/* The same, for a command that prints one integer. */
FORMATTED(1) long shell_number(const char *command, ...);
/* Passes the output of `darn ARGUMENTS --json` through a jq filter, which holds no single quote.
 * Strings come back bare, all else compact, without the last newline. */
FORMATTED(2) const char *darn_json(const char *arguments, const char *filter, ...);
/* The same, for a filter that gives one integer. */
FORMATTED(2) long darn_number(const char *arguments, const char *filter, ...);
/* Waits until darn_json() gives `expected`. */
void darn_await_json(const char *arguments, const char *filter, const char *expected);

/* In the background */

struct background;

/* Standard input is a pipe that stays open until darn_close_input() or darn_finish(). */
FORMATTED(1) struct background *darn_start(const char *arguments, ...);
FORMATTED(1) struct background *shell_start(const char *command, ...);
void darn_type(struct background *command, const char *text);
void darn_close_input(struct background *command);
/* Signals the command's process group, as a terminal does at Ctrl-C. */
void darn_signal(struct background *command, int signal);
/* What the command has written so far. */
const char *darn_out(struct background *command);
const char *darn_err(struct background *command);
bool darn_has_ended(struct background *command);
/* Waits for the command, which must exit with `status`. */
struct ending darn_finish(struct background *command, int status);

/* Waiting. A job can wait for the test in turn:
 *     while not io.open("go") do darn.sleep(0.01) end */

#define WAIT_UNTIL(condition) \
    for (struct patience patience = {0}; !(condition);) patience_spend(&patience, #condition)

struct patience {
    unsigned long start_ms;
};

void patience_spend(struct patience *patience, const char *awaited);

/* Whether the process has ended, even if nobody has collected its status. */
bool process_has_ended(pid_t process);
/* The living children of a process, in `children`. Returns their number, at most `limit`. */
size_t process_children(pid_t parent, pid_t *children, size_t limit);
/* Whether all that the test started, at any depth, has ended. */
bool darn_is_idle(void);
