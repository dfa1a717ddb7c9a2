#include "storage/input/plan.h"

#include "tests/unit/expect.h"

static const uint64_t KB = 1 << 10;
static const uint64_t MB = 1 << 20;
static const uint64_t GB = 1 << 30;

static struct arena arena;
static struct input_plan plan;
static struct error err;

static void release(void) {
    arena_free(&arena);
}

TestSuite(plan_splits, .fini = release);

static void add_files(size_t count, uint64_t size) {
    for (size_t i = 0; i < count; i++) {
        LIST_PUSH_IN(&arena, &plan.files, (struct input_file){.input = "", .size = size});
    }
}

static void split_files(uint64_t split_size) {
    expect_success(plan_split_files(&plan, split_size, 0, &arena, &err), &err);
}

static void split_items(uint64_t count, uint64_t split_size) {
    expect_success(plan_split_items(&plan, count, split_size, 0, &arena, &err), &err);
}

/* Each split is shown as FIRST_FILE+FILE_COUNT:PART/PART_COUNT. */
static void expect_splits(const char *expected) {
    struct buffer text = {0};
    LIST_EACH (split, &plan.splits) {
        buffer_format(&text, "%s%u+%u:%u/%u", text.size ? " " : "", split->first_file,
                      split->file_count, split->part, split->part_count);
    }
    expect_buffer(&text, expected);
}

static void expect_counts(size_t splits, uint32_t partitions) {
    cr_assert(plan.splits.count == splits && plan.partition_count == partitions,
              "expected %zu splits and %u partitions, got %zu and %u", splits, partitions,
              plan.splits.count, plan.partition_count);
}

static void expect_file_defaults(uint64_t size, size_t splits, uint32_t partitions) {
    plan = (struct input_plan){0};
    add_files(1, size);
    split_files(0);
    expect_counts(splits, partitions);
}

Test(plan_splits, defaults_follow_the_size_of_a_file) {
    expect_file_defaults(KB, 1, 8);
    expect_file_defaults(KB + 1, 2, 8);
    expect_file_defaults(MB + 1, 16, 8);
    expect_file_defaults(64 * MB, 16, 9);
    expect_file_defaults(GB, 64, 24);
    expect_file_defaults(1000 * GB, 4096, 256);
}

Test(plan_splits, defaults_follow_the_number_of_items) {
    split_items(3, 0);
    expect_splits("0+0:0/3 0+0:1/3 0+0:2/3");
    split_items(1000, 0);
    expect_counts(16, 8);
    split_items(100000000, 0);
    expect_counts(50, 33);
    split_items(1000000000000, 0);
    expect_counts(4096, 256);
}

Test(plan_splits, small_files_are_grouped_and_large_ones_cut) {
    add_files(3, 4);
    add_files(1, 25);
    add_files(1, 0);
    add_files(1, 10);
    split_files(10);
    expect_splits("0+2:0/1 2+1:0/1 3+1:0/3 3+1:1/3 3+1:2/3 4+2:0/1");
}

Test(plan_splits, a_group_has_a_bounded_number_of_files) {
    add_files(2000, 1);
    split_files(MB);
    expect_splits("0+1024:0/1 1024+976:0/1");
}

Test(plan_splits, half_filled_splits_do_not_break_the_default_bound) {
    add_files(6000, 9 * MB);
    split_files(0);
    expect_counts(3000, 256);
}

Test(plan_splits, empty_input_gets_one_split) {
    split_items(0, 0);
    expect_splits("0+0:0/1");
    split_files(0);
    expect_splits("0+0:0/1");
    add_files(2, 0);
    split_files(0);
    expect_splits("0+2:0/1");
}

Test(plan_splits, explicit_settings_are_obeyed) {
    add_files(1, 5);
    expect_success(plan_split_files(&plan, 1, 3, &arena, &err), &err);
    expect_counts(5, 3);
    split_files(UINT64_MAX);
    expect_counts(1, 8);
}

Test(plan_splits, settings_beyond_the_limits_are_refused) {
    add_files(1, GB);
    expect_failure(plan_split_files(&plan, 1, 0, &arena, &err), &err, "raise --split-size");
    expect_failure(plan_split_files(&plan, 0, PLAN_PARTITION_LIMIT + 1, &arena, &err), &err,
                   "at most 4,096");
    expect_failure(plan_split_items(&plan, UINT64_MAX, 1, 0, &arena, &err), &err, "raise");
    expect_failure(plan_split_items(&plan, UINT64_MAX, 0, 0, &arena, &err), &err, "in one split");
}
