#include "core/task/shuffle/results.h"
#include "tests/support/random.h"
#include "tests/unit/shuffle_depot.h"

#include <criterion/criterion.h>

enum { SEED_COUNT = 12, RECORD_COUNT = 200, OUTPUT = 1, TWIN_OUTPUT = 2 };

struct result {
    struct slice group;
    uint64_t position;
    struct slice key;
    struct slice value;
};
DEFINE_LIST(result_list, struct result);

static struct memory_depot memory;
static struct arena arena;
static struct error err;

static void set_up(void) {
    memory = memory_depot_make();
}

static void tear_down(void) {
    memory_depot_free(&memory);
    arena_free(&arena);
}

TestSuite(shuffle_results, .init = set_up, .fini = tear_down);

static void add_result(struct results *results, const struct result *result) {
    struct datum value = bytes_datum(result->value);
    REQUIRE(results_add(results, result->key, &value, &err), "%s", err.message);
}

static struct written finish(struct results *results) {
    struct written written;
    cr_assert(results_finish(results, &written, &err), "%s", err.message);
    results_free(results);
    return written;
}

static struct result draw_result(struct random *random, struct slice group, uint64_t position) {
    static char filler[2000];
    struct slice keys[] = {group, {"", 0}, {"", 1}, slice_of_text("@another key")};
    size_t value_size = 1 + random_below(random, sizeof filler);
    filler[0]++;
    return (struct result){group, position, keys[random_below(random, 4)],
                           arena_copy(&arena, (struct slice){filler, value_size})};
}

static void expect_results(struct written written, struct result_list *expected, unsigned seed) {
    struct feed feed = {.output = OUTPUT, .run_count = written.run_count};
    struct merge *merge = merge_open(&(struct merge_settings){
        .depot = &memory.depot, .feeds = {&feed, 1, 1}, .scratch_output = SCRATCH_OUTPUT});
    struct entry entry;
    LIST_EACH (result, expected) {
        REQUIRE(read_entry(merge, &entry), "seed %u: results were lost", seed);
        struct slice key;
        struct slice value;
        results_unpack(entry.key, entry.value, &key, &value);
        REQUIRE(slice_equal(entry.key, result->group) && entry.position == result->position &&
                    slice_equal(key, result->key) && slice_equal(value, result->value),
                "seed %u: wrong result", seed);
    }
    cr_assert_not(read_entry(merge, &entry), "seed %u: a rolled-back result remains", seed);
    merge_close(merge);
}

static void run_trial(unsigned seed) {
    struct random random = {seed};
    struct results *results = results_create(&memory.depot, OUTPUT);
    struct results *twin = results_create(&memory.depot, TWIN_OUTPUT);
    struct result_list expected = {0};
    for (uint64_t record = 0; record < RECORD_COUNT; record++) {
        const char *name = seed % 2 ? arena_format(&arena, "@%03d", (int)record / 3) : "";
        struct slice group = slice_of_text(name);
        bool fails = random_one_in(&random, 3);
        results_begin(results, group, record);
        if (!fails) results_begin(twin, group, record);
        for (size_t left = random_below(&random, random_below(&random, 20) ? 4 : 500); left > 0;
             left--) {
            struct result result = draw_result(&random, group, record);
            add_result(results, &result);
            if (fails) continue;
            add_result(twin, &result);
            LIST_PUSH_IN(&arena, &expected, result);
        }
        if (fails) {
            results_rollback(results);
        } else {
            cr_assert(results_commit(results, &err) && results_commit(twin, &err));
        }
    }
    struct written written = finish(results);
    cr_assert_eq(written.digest, finish(twin).digest, "seed %u: a rollback left a trace", seed);
    expect_results(written, &expected, seed);
}

Test(shuffle_results, committed_records_come_back_in_order) {
    for (unsigned seed = 0; seed < SEED_COUNT; seed++) run_trial(seed);
}

Test(shuffle_results, a_lone_giant_record_is_streamed_and_retracted) {
    struct random random = {0};
    struct slice group = slice_of_text("@group");
    struct results *results = results_create(&memory.depot, OUTPUT);
    results_begin(results, group, 0);
    for (size_t i = 0; i < 1000; i++) {
        struct result result = draw_result(&random, group, 0);
        add_result(results, &result);
    }
    cr_assert_gt(memory.chunks.count, 5);
    results_rollback(results);
    cr_assert_eq(finish(results).run_count, 0);
    cr_assert_eq(memory.chunks.count, 0);
}
