/* What the fuzz targets share. Each file in targets/ defines the function of its name, and may have
 * a dictionary in words/ and a folder of first inputs in seeds/. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/memory.h"

#include <stdint.h>

// clang-format off
#define FUZZ_TARGETS(X) \
    X(adapters) X(batches) X(cells) X(csv) X(dap) X(frames) X(json) X(keys) X(lines) X(outline) \
    X(patterns) X(query) X(times) X(values) X(zones)
// clang-format on

#define X(name) void fuzz_##name(struct slice input);
FUZZ_TARGETS(X)
#undef X

/* Both are emptied after each input. */
extern struct arena fuzz_arena;
extern struct error fuzz_error;

_Noreturn void fuzz_fail(const char *file, int line, const char *claim);
void fuzz_show_difference(struct slice a, struct slice b);

#define REQUIRE(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim))
#define REQUIRE_SAME(a, b) REQUIRE(fuzz_are_same(a, b))

static inline bool fuzz_are_same(struct slice a, struct slice b) {
    if (slice_equal(a, b)) return true;
    fuzz_show_difference(a, b);
    return false;
}

/* These take from the end of the input, so that its start can be a file as users have it. An input
 * that is used up gives zeros. */

/* From 0 to `count` - 1, which is at most 255. */
unsigned fuzz_choose(struct slice *input, unsigned count);
uint64_t fuzz_take_bits(struct slice *input);
struct slice fuzz_take_bytes(struct slice *input, unsigned most);

/* Frees the buffer, and returns its bytes in the arena. */
struct slice fuzz_keep(struct buffer *buffer);
/* A copy with nothing readable on either side, which lasts for this input. */
struct slice fuzz_isolate(struct slice bytes);

/* Makes these the bytes of the only file in fuzz_folder(), and returns its path. */
const char *fuzz_write_file(struct slice bytes);
const char *fuzz_folder(void);
