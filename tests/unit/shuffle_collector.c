#include "core/base/memory.h"
#include "tests/unit/shuffle_depot.h"

#include <criterion/criterion.h>
#include <stdio.h>

static struct memory_depot memory;
static struct collector *collector;
static struct collector_settings settings;
static struct feed feed;
static struct error err;

static void set_up(void) {
    memory = memory_depot_make();
    collector = collector_create();
    settings = (struct collector_settings){
        .depot = &memory.depot, .output = 1, .partition_count = 1, .budget_bytes = 1 << 20};
}

static void tear_down(void) {
    collector_free(collector);
    memory_depot_free(&memory);
}

TestSuite(shuffle_collector, .init = set_up, .fini = tear_down);

static struct merge *open_partition(struct written written, uint32_t partition) {
    feed = (struct feed){.output = settings.output, .run_count = written.run_count};
    return merge_open(&(struct merge_settings){.depot = &memory.depot,
                                               .feeds = {&feed, 1, 1},
                                               .partition = partition,
                                               .budget_bytes = 64 << 20,
                                               .scratch_output = SCRATCH_OUTPUT});
}

static size_t count_entries(struct written written, uint32_t partition) {
    struct merge *merge = open_partition(written, partition);
    size_t count = 0;
    for (struct entry entry; read_entry(merge, &entry);) count++;
    merge_close(merge);
    return count;
}

/* Emits `count` pairs in the open record, cycling through `key_count` keys. */
static bool add_many(size_t count, size_t key_count) {
    struct datum one = integer_datum(1);
    for (size_t i = 0; i < count; i++) {
        char key[32];
        snprintf(key, sizeof key, "@key%zu", i % key_count);
        if (!collector_add(collector, slice_of_text(key), &one, &err)) return false;
    }
    return true;
}

Test(shuffle_collector, no_emits_leave_no_runs) {
    collector_start(collector, &settings);
    collector_begin(collector, 0);
    cr_assert(collector_commit(collector, &err));
    cr_assert_eq(collect_finish(collector).run_count, 0);
    cr_assert_eq(memory.put_count, 0);
}

Test(shuffle_collector, a_giant_record_spills_and_is_retracted) {
    collector_start(collector, &settings);
    collect_record(collector, 0, slice_of_text("@kept"), integer_datum(1));
    collector_begin(collector, 1);
    cr_assert(add_many(20000, 20000));
    cr_assert_gt(memory.chunks.count, 1);
    collector_rollback(collector);
    cr_assert_eq(memory.chunks.count, 0);
    cr_assert_eq(count_entries(collect_finish(collector), 0), 1);
}

Test(shuffle_collector, a_giant_record_is_combined) {
    settings.combiner = COMBINE_SUM;
    collector_start(collector, &settings);
    collector_begin(collector, 0);
    cr_assert(add_many(50000, 7) && collector_commit(collector, &err));
    cr_assert_eq(count_entries(collect_finish(collector), 0), 7);
}

Test(shuffle_collector, starting_again_forgets_an_open_record) {
    collector_start(collector, &settings);
    collect_record(collector, 0, slice_of_text("@old"), integer_datum(1));
    collector_begin(collector, 1);
    cr_assert(add_many(5000, 5000));
    settings.output++;
    collector_start(collector, &settings);
    collect_record(collector, 0, slice_of_text("@new"), integer_datum(1));
    cr_assert_eq(count_entries(collect_finish(collector), 0), 1);
}

static struct written collect_keys(size_t count) {
    collector_start(collector, &settings);
    for (size_t i = 0; i < count; i++) {
        char key[32];
        snprintf(key, sizeof key, "@user%zu", i);
        collect_record(collector, i, slice_of_text(key), integer_datum(1));
    }
    return collect_finish(collector);
}

Test(shuffle_collector, the_digest_follows_the_emits_alone) {
    settings.combiner = COMBINE_SUM;
    struct written first = collect_keys(20000);
    cr_assert_gt(first.run_count, 1);
    cr_assert_neq(collect_keys(20001).digest, first.digest);
    settings.output++;
    cr_assert_eq(collect_keys(20000).digest, first.digest);
    collector_release(collector);
    cr_assert_eq(collect_keys(20000).digest, first.digest);
}

Test(shuffle_collector, similar_keys_spread_evenly) {
    settings.partition_count = 8;
    struct written written = collect_keys(16000);
    for (uint32_t partition = 0; partition < settings.partition_count; partition++) {
        size_t count = count_entries(written, partition);
        cr_assert(count > 1800 && count < 2200, "partition %u has %zu", partition, count);
    }
}

Test(shuffle_collector, strings_equal_keys_of_every_size) {
    enum { COUNT = 1000, MAX_SIZE = 40 };
    const char *key = "@abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG";
    struct datum one = integer_datum(1);
    settings.combiner = COMBINE_SUM;
    settings.partition_count = 3;
    struct slice strings[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        strings[i] = (struct slice){key + 1, i < 600 ? i % 16 : i % MAX_SIZE};

    collector_start(collector, &settings);
    collector_begin(collector, 0);
    cr_assert(collector_add_strings(collector, strings, COUNT, &one, &err));
    cr_assert(collector_commit(collector, &err));
    struct written batched = collect_finish(collector);

    collector_start(collector, &settings);
    for (size_t i = 0; i < COUNT; i++)
        collect_record(collector, i, (struct slice){key, strings[i].size + 1}, one);
    cr_assert_eq(collect_finish(collector).digest, batched.digest);
}

Test(shuffle_collector, keys_and_values_may_exceed_the_budget) {
    enum { HUGE_BYTES = 3 << 20 };
    struct slice huge = {memset(memory_zeroed(HUGE_BYTES, 1), 'x', HUGE_BYTES), HUGE_BYTES};
    collector_start(collector, &settings);
    collect_record(collector, 0, huge, integer_datum(1));
    collect_record(collector, 1, slice_of_text("@a"), bytes_datum(huge));
    collect_record(collector, 2, huge, bytes_datum(huge));

    struct merge *merge = open_partition(collect_finish(collector), 0);
    struct entry entry;
    cr_assert(read_entry(merge, &entry) && entry.position == 1 && slice_equal(entry.value, huge));
    cr_assert(read_entry(merge, &entry) && entry.position == 0 && slice_equal(entry.key, huge));
    cr_assert(read_entry(merge, &entry) && !entry.starts_key && slice_equal(entry.value, huge));
    cr_assert_not(read_entry(merge, &entry));
    merge_close(merge);
    free((char *)huge.data);
}

Test(shuffle_collector, keys_that_are_prefixes_of_each_other_sort) {
    enum { COUNT = 3000 };
    static char letters[COUNT];
    memset(letters, 'a', COUNT);
    settings.budget_bytes = 64 << 20;
    collector_start(collector, &settings);
    for (size_t i = 0; i < COUNT; i++)
        collect_record(collector, i, (struct slice){letters, i * 7 % COUNT}, integer_datum(1));
    struct merge *merge = open_partition(collect_finish(collector), 0);
    size_t size = 0;
    for (struct entry entry; read_entry(merge, &entry); size++)
        REQUIRE(entry.key.size == size, "key %zu is out of order", size);
    cr_assert_eq(size, COUNT);
    merge_close(merge);
}

Test(shuffle_collector, a_full_depot_fails_the_output) {
    memory.is_full = true;
    collector_start(collector, &settings);
    collector_begin(collector, 0);
    cr_assert_not(add_many(20000, 20000));
    cr_assert_str_eq(err.message, "the depot is full");
}

static bool note_fold(void *fold_sizes, const struct slice *values, size_t count,
                      struct buffer *out) {
    LIST_PUSH((struct number_list *)fold_sizes, count);
    buffer_append_slice(out, values[0]);
    return true;
}

/* Emits one key in each of `count` records, leaving out the record `gap`. Returns how many values
 * were folded. */
static size_t fold_with_gap(size_t count, size_t gap) {
    struct number_list fold_sizes = {0};
    settings.combiner = COMBINE_FUNCTION;
    settings.fold = note_fold;
    settings.fold_context = &fold_sizes;
    collector_start(collector, &settings);
    for (size_t i = 0; i < count; i++) {
        if (i == gap) collector_stop_folding(collector);
        collect_record(collector, i, slice_of_text("@key"), integer_datum(1));
    }
    size_t entry_count = count_entries(collect_finish(collector), 0);
    cr_assert_leq(fold_sizes.count, 1);
    size_t folded = fold_sizes.count ? fold_sizes.items[0] : 0;
    cr_assert_eq(entry_count, folded ? count - folded + 1 : count);
    LIST_FREE(&fold_sizes);
    return folded;
}

Test(shuffle_collector, only_a_prefix_is_folded) {
    cr_assert_eq(fold_with_gap(10, SIZE_MAX), 10);
    cr_assert_eq(fold_with_gap(10, 4), 4);
    cr_assert_eq(fold_with_gap(10, 1), 0);
    cr_assert_eq(fold_with_gap(10, 0), 0);
    size_t before_spill = fold_with_gap(30000, SIZE_MAX);
    cr_assert(before_spill > 1 && before_spill < 30000);
}
