/* The *wall* clock counts from 1970, for what users read. The *steady* one never goes back, for
 * durations. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_wall_us(void) {
    return clock_read_ns(CLOCK_REALTIME) / 1000;
}

static inline uint64_t clock_wall_ms(void) {
    return clock_wall_us() / 1000;
}

static inline uint64_t clock_steady_ns(void) {
    return clock_read_ns(CLOCK_MONOTONIC);
}

static inline uint64_t clock_steady_ms(void) {
    return clock_steady_ns() / 1000000;
}

static inline double milliseconds_of_ns(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e6;
}
