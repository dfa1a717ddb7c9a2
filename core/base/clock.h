#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_read_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Milliseconds since 1970, for what users read. */
static inline uint64_t clock_wall_ms(void) {
    return clock_read_ms(CLOCK_REALTIME);
}

/* Never goes back, for durations. */
static inline uint64_t clock_steady_ms(void) {
    return clock_read_ms(CLOCK_MONOTONIC);
}
