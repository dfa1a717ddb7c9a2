/* The player's signals: the engine's request to stop, and the time limit on a call. A process has
 * one stopwatch. */
#pragma once

#include "lua/host/host.h"

#include <signal.h>

/* Asks the player to stop. It must be blocked until the stopwatch is installed. */
#define STOPWATCH_SIGNAL SIGUSR1

/* The exit status of a player whose call ran past its limit in code that no hook can stop. */
enum { STOPWATCH_STUCK_STATUS = 97 };

enum stopwatch_mode {
    STOPWATCH_IDLE,    /* No job code is running. */
    STOPWATCH_TIMING,  /* At the limit, the call halts. */
    STOPWATCH_LOOKING, /* At the limit, the call stops to be looked at. */
    STOPWATCH_PROBING, /* The user's own code has no limit, and a request to stop ends it. */
};

void stopwatch_install(void);
/* `host` is borrowed until the next; without one, only the process can be ended. A limit of 0 is
 * none. */
void stopwatch_watch(struct host *host, uint64_t limit_ms);
/* Counts from zero. */
void stopwatch_set(enum stopwatch_mode mode);

bool stopwatch_is_asked_to_stop(void);
void stopwatch_forget_request(void);
