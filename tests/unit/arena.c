#include "core/base/arena.h"

#include "core/base/list.h"
#include "core/base/memory.h"
#include "tests/support/random.h"
#include "tests/unit/expect.h"

static struct arena arena;

static void release(void) {
    arena_free(&arena);
}

TestSuite(arena, .fini = release);

Test(arena, allocations_are_aligned_and_never_overlap) {
    struct random random = {1};
    struct slice blocks[500];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        size_t size = random_below(&random, random_one_in(&random, 50) ? 100000 : 100);
        char *block = arena_allocate(&arena, size);
        cr_assert_eq((uintptr_t)block % 8, 0);
        blocks[i] = (struct slice){memset(block, (char)i, size), size};
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        for (size_t at = 0; at < blocks[i].size; at++) cr_assert_eq(blocks[i].data[at], (char)i);
    }
}

Test(arena, an_empty_allocation_is_not_null) {
    cr_assert_not_null(arena_allocate(&arena, 0));
}

Test(arena, copies_end_in_nul) {
    struct slice copy = arena_copy(&arena, BYTES("a\0b"));
    cr_assert(slice_equal(copy, BYTES("a\0b")));
    cr_assert_eq(copy.data[3], '\0');
    expect_text(arena_copy(&arena, (struct slice){0}).data, "");
    expect_text(arena_format(&arena, "%s-%d", "part", 7), "part-7");
}

Test(arena, refilling_after_a_reset_takes_no_more_memory) {
    memset(arena_allocate(&arena, 5000), 1, 5000);
    size_t held_bytes = arena.held_bytes;
    for (int round = 0; round < 10; round++) {
        arena_reset(&arena);
        char *block = arena_zeroed(&arena, 50, 100);
        cr_assert_null(memchr(block, 1, 5000));
        cr_assert_eq(arena.held_bytes, held_bytes);
    }
}

Test(arena, a_reset_gives_back_a_huge_block) {
    arena_allocate(&arena, 8 << 20);
    arena_reset(&arena);
    cr_assert_eq(arena.held_bytes, 0);
}

Test(arena, a_list_keeps_its_items_as_it_grows) {
    struct number_list numbers = {0};
    for (uint64_t i = 0; i < 1000; i++) LIST_PUSH_IN(&arena, &numbers, i);
    uint64_t expected = 0;
    LIST_EACH (number, &numbers) cr_assert_eq(*number, expected++);
    cr_assert_eq(expected, 1000);
}
