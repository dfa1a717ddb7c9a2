/* Numbers as users write them. Each function returns false if `text` is anything else. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Digits alone. */
bool quantity_read_count(const char *text, uint64_t *count);
/* 4096, 64k, 64MB, 1.5GiB: by 1024, in either case. */
bool quantity_read_size(const char *text, uint64_t *size);
/* 30, 0.25, .5 or 2s. What is more than nothing is at least a millisecond. */
bool quantity_read_seconds(const char *text, uint64_t *milliseconds);
/* E1, e1 or 1. */
bool quantity_read_event(const char *text, uint32_t *event);
