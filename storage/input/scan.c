#include "storage/input/scan.h"

#include "storage/input/byte_mask.h"

/* Where the needle begins in the first step of `bytes`, or NULL. Its first and last bytes together
 * rule out nearly every position before memcmp is needed. */
static inline const char *find_in_step(struct slice bytes, struct slice needle) {
    if (needle.size == 0 || needle.size > bytes.size) return NULL;
    size_t last = needle.size - 1;
    uint64_t candidates = match_step(bytes.data, needle.data[0]) &
                          match_step(bytes.data + last, needle.data[last]) &
                          first_bits(bytes.size - last);
    for (; candidates; candidates &= candidates - 1) {
        const char *candidate = bytes.data + __builtin_ctzll(candidates);
        if (memcmp(candidate, needle.data, last) == 0) return candidate;
    }
    return NULL;
}

struct scan scan_lines(struct slice bytes, char terminator, struct slice needle, uint64_t limit) {
    struct scan scan = {0};
    for (size_t at = 0; at < bytes.size && !scan.match && scan.line_count < limit;
         at += STEP_BYTES) {
        struct slice rest = slice_after(bytes, at);
        scan.match = find_in_step(rest, needle);
        size_t passable_bytes = scan.match ? (size_t)(scan.match - rest.data) : rest.size;
        uint64_t ends = match_step(rest.data, terminator) & first_bits(passable_bytes);
        scan.line_count += (uint64_t)__builtin_popcountll(ends);
        for (; scan.line_count > limit; scan.line_count--) {
            ends &= first_bits((size_t)(STEP_BYTES - 1 - __builtin_clzll(ends)));
            scan.match = NULL;
        }
        if (ends) scan.line_bytes = at + STEP_BYTES - (size_t)__builtin_clzll(ends);
    }
    return scan;
}
