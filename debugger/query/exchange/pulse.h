/* Shows that a process is alive while one piece of work keeps its loop from turning, as a large
 * sort or a slow pattern can. Work that uses no CPU, like a read from a dead disk, shows none. */
#pragma once

struct pulse;

/* For the calling thread. `beat` is called from another, a few times a second, and only between
 * pulse_begin_work() and pulse_end_work(). So it may use whatever that work leaves alone. */
struct pulse *pulse_open(void (*beat)(void *owner), void *owner);

/* These accept NULL. */
void pulse_begin_work(struct pulse *pulse);
void pulse_end_work(struct pulse *pulse);
void pulse_close(struct pulse *pulse);
