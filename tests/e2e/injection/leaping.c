/* Preloaded into darn, this puts the steady clock ahead by a second for each byte of the file that
 * $LEAPING_FILE names. Waits that are under way end accordingly. */
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SLICE_MS = 10 };

int leaping_clock_gettime(clockid_t clock, struct timespec *now) __asm__("clock_gettime");
int leaping_poll(struct pollfd *watched, nfds_t count, int timeout_ms) __asm__("poll");
int leaping_epoll_pwait(int epoll, struct epoll_event *events, int count, int timeout_ms,
                        const sigset_t *signals) __asm__("epoll_pwait");
int leaping_epoll_wait(int epoll, struct epoll_event *events, int count,
                       int timeout_ms) __asm__("epoll_wait");

int leaping_clock_gettime(clockid_t clock, struct timespec *now) {
    if (syscall(SYS_clock_gettime, clock, now) < 0) return -1;
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_COARSE) return 0;
    struct stat leap;
    if (stat(getenv("LEAPING_FILE") ?: "", &leap) == 0) now->tv_sec += leap.st_size;
    return 0;
}

static int64_t now_ms(void) {
    struct timespec now = {0};
    leaping_clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int leaping_poll(struct pollfd *watched, nfds_t count, int timeout_ms) {
    if (timeout_ms < 0) return ppoll(watched, count, NULL, NULL);
    struct timespec slice = {0, (timeout_ms < SLICE_MS ? timeout_ms : SLICE_MS) * 1000000L};
    for (int64_t deadline_ms = now_ms() + timeout_ms;;) {
        int ready = ppoll(watched, count, &slice, NULL);
        if (ready != 0 || now_ms() >= deadline_ms) return ready;
    }
}

/* libuv reads the clock after each, and waits again. */
int leaping_epoll_pwait(int epoll, struct epoll_event *events, int count, int timeout_ms,
                        const sigset_t *signals) {
    return (int)syscall(SYS_epoll_pwait, epoll, events, count,
                        timeout_ms < SLICE_MS ? timeout_ms : SLICE_MS, signals, _NSIG / 8);
}

int leaping_epoll_wait(int epoll, struct epoll_event *events, int count, int timeout_ms) {
    return leaping_epoll_pwait(epoll, events, count, timeout_ms, NULL);
}
