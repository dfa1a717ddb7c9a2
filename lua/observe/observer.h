/* Stopping a host's job code to look at it: breakpoints, stepping and halts. With nothing to stop
 * for, no hook is set. */
#pragma once

#include "core/model/breakpoint.h"
#include "core/model/probe.h"
#include "lua/host/host.h"

enum stop_reason {
    STOPPED_AT_BREAKPOINT,
    STOPPED_AT_LOG_POINT, /* Its value has been written to standard error. */
    STOPPED_AFTER_STEP,
    STOPPED_AT_HALT, /* Before the stack unwinds. However it is resumed, the call then fails. */
    STOPPED_TO_PEEK,
};

/* It lasts for the observer's call. */
struct stop {
    enum stop_reason reason;
    const struct halt *halt; /* With stack and snapshot; HALT_BREAKPOINT unless STOPPED_AT_HALT. */
    const struct breakpoint *breakpoint; /* Its id is 0 for a darn.breakpoint() that was not set. */
    uint32_t pass; /* How many times this call has reached the breakpoint's line, from 1. */
};

/* A step follows coroutines. One that leaves the call stops at the first line of the next. After a
 * log point or a peek, RESUME_RUNNING lets a step that is under way go on. */
enum resumption { RESUME_RUNNING, RESUME_STEP, RESUME_NEXT, RESUME_FINISH, RESUME_ABANDONING };

struct observer {
    /* The code stands still until this returns. It may call any function below. */
    enum resumption (*on_stop)(struct observer *observer, const struct stop *stop);
    bool stops_at_halts; /* Read at each halt. */
};

/* `observer` is borrowed. Without one, darn.breakpoint() does nothing. */
void host_observe(struct host *host, struct observer *observer);

/* Replaces the breakpoints with copies of these. The host counts hits on from theirs, and retires
 * each at its limit. One on a line without code moves to the next that has some. A condition that
 * raises is false, and the first such error is written to standard error. */
void host_set_breakpoints(struct host *host, const struct breakpoint_list *breakpoints);
/* Whether to stop at the first line of the next call into job code. False also ends a step. */
void host_stop_at_entry(struct host *host, bool stops);
/* Asks for one STOPPED_TO_PEEK, in the job code that is running or else in the next that runs. Safe
 * in a signal handler on the host's own thread. */
void host_peek(struct host *host);

/* Whether Lua lost its place in the innermost frame, as it does on an integer division by zero. The
 * halt then names an earlier line, and has no variables of that frame. */
bool halt_is_approximate(const struct halt *halt);
/* Whether it is of that kind, even if a hook happened to keep the place. */
bool halt_needs_tracking(const struct halt *halt);
/* While it is on, code is slower and no halt is approximate. */
void host_track_lines(struct host *host, bool tracks);

/* Answers a probe that does not let the code run (PROBE_STACK with the variables of all frames), in
 * `arena`, from within on_stop(). Evaluated code can assign to variables, does not stop at
 * breakpoints, and yields to host_interrupt() without harm to the stopped call. Secrets are masked.
 */
void host_probe(struct host *host, const struct probe *probe, struct arena *arena,
                struct sight *sight);

/* Checks that a breakpoint's expressions compile, and moves it to the first line with code from its
 * own on. The line on which the top level defines a function stands for that function's first. No
 * job code runs. */
bool breakpoint_resolve(struct breakpoint *breakpoint, const struct source_file *file,
                        struct error *err);
