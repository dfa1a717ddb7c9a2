#include "debugger/replay/stopwatch.h"

#include "lua/observe/observer.h"

#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    TICK_MS = 50,
    /* A record that ran out of time in the run is called stuck after this, whatever its limit. */
    LOOK_MS = 1000,
    GRACE_MS = 1000,
};

/* Signal handlers have no other way to find it. Counting ticks spares each record a system call. */
static struct {
    struct host *_Atomic host;
    _Atomic uint64_t limit_ms, spent_ms;
    _Atomic enum stopwatch_mode mode;
    _Atomic bool is_asked_to_stop;
} stopwatch;

static uint64_t present_limit_ms(void) {
    uint64_t limit_ms = stopwatch.limit_ms;
    if (stopwatch.mode == STOPWATCH_TIMING) return limit_ms;
    if (stopwatch.mode != STOPWATCH_LOOKING) return 0;
    return limit_ms && limit_ms < LOOK_MS ? limit_ms : LOOK_MS;
}

static void on_tick(int signal) {
    (void)signal;
    struct host *host = stopwatch.host;
    uint64_t limit_ms = present_limit_ms();
    if (limit_ms == 0) return;
    uint64_t spent_ms = atomic_fetch_add(&stopwatch.spent_ms, TICK_MS);
    if (spent_ms < limit_ms) return;
    if (spent_ms >= limit_ms + GRACE_MS) _exit(STOPWATCH_STUCK_STATUS);
    if (!host) return;
    if (stopwatch.mode == STOPWATCH_LOOKING) {
        host_peek(host);
    } else {
        host_interrupt(host, INTERRUPT_TIMEOUT);
    }
}

static void on_request(int signal) {
    (void)signal;
    struct host *host = stopwatch.host;
    stopwatch.is_asked_to_stop = true;
    if (!host || stopwatch.mode == STOPWATCH_IDLE) return;
    if (stopwatch.mode == STOPWATCH_PROBING) {
        host_interrupt(host, INTERRUPT_ABANDON);
    } else {
        host_peek(host);
    }
}

void stopwatch_install(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    sigaction(STOPWATCH_SIGNAL,
              &(struct sigaction){.sa_handler = on_request, .sa_flags = SA_RESTART}, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    struct timeval tick = {.tv_usec = TICK_MS * 1000};
    setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

void stopwatch_watch(struct host *host, uint64_t limit_ms) {
    stopwatch.mode = STOPWATCH_IDLE;
    stopwatch.limit_ms = limit_ms;
    stopwatch.host = host;
}

void stopwatch_set(enum stopwatch_mode mode) {
    stopwatch.spent_ms = 0;
    stopwatch.mode = mode;
}

bool stopwatch_is_asked_to_stop(void) {
    return stopwatch.is_asked_to_stop;
}

void stopwatch_forget_request(void) {
    stopwatch.is_asked_to_stop = false;
}
