/* Runs seeded jobs through collectors and a merge, and compares with a sorted list of the emits. */
#include "core/base/encoding/key.h"
#include "core/base/memory.h"
#include "core/task/shuffle/total.h"
#include "tests/support/random.h"
#include "tests/unit/shuffle_depot.h"

#include <criterion/criterion.h>
#include <math.h>

enum { SEED_COUNT = 30, MAX_RECORD_EMITS = 600 };
/* Numbers are multiples of 2^-FRACTION_BITS, so that the model can add them as integers. */
enum { FRACTION_BITS = 40 };

struct emit {
    struct slice key;
    struct datum value;
    uint64_t position;
    size_t order;
    bool was_read;
};
DEFINE_LIST(emit_list, struct emit);

struct trial {
    unsigned seed;
    struct random random;
    struct arena arena;
    struct memory_depot memory;
    struct collector_settings settings;
    struct slice *keys;
    size_t key_count;
    struct emit_list emits; /* Of committed records. */
    struct feed_list feeds;
};

/* Few letters and shared prefixes make keys that differ late, or only in trailing zeros. */
static struct slice draw_key(struct trial *trial) {
    static const size_t PREFIX_SIZES[] = {1, 1, 1, 6, 13, 15, 30, 47};
    static const char LETTERS[] = {0, 0, 1, 'a', 'b', 'q', (char)0x80, (char)0xff};
    struct random *random = &trial->random;
    if (random_one_in(random, 100)) return (struct slice){"", random_below(random, 2)};
    size_t prefix_size = PREFIX_SIZES[random_below(random, COUNT_OF(PREFIX_SIZES))];
    size_t size = prefix_size + random_below(random, 7);
    char *key = arena_allocate(&trial->arena, size);
    memset(key, KEY_STRING_TAG, prefix_size);
    for (size_t i = prefix_size; i < size; i++)
        key[i] = LETTERS[random_below(random, sizeof LETTERS)];
    return (struct slice){key, size};
}

static struct datum draw_value(struct trial *trial) {
    struct random *random = &trial->random;
    enum combiner combiner = trial->settings.combiner;
    if (combiner == COMBINE_NONE || combiner == COMBINE_FUNCTION) {
        int width = random_one_in(random, 500) ? 5000 : 0;
        return bytes_datum(
            slice_of_text(arena_format(&trial->arena, "%*zu,", width, random_below(random, 1000))));
    }
    int64_t small = (int64_t)random_below(random, 2001) - 1000;
    if (random_one_in(random, 50)) return integer_datum(small * (INT64_MAX / 1000));
    if (trial->seed % 2 == 0 || random_one_in(random, 2)) return integer_datum(small);
    return float_datum(ldexp((double)small, (int)random_below(random, 90) - FRACTION_BITS));
}

/* Associative but not commutative, and it declines now and then. */
static bool concatenate(void *context, const struct slice *values, size_t count,
                        struct buffer *out) {
    (void)context;
    for (size_t i = 0; i < count; i++) buffer_append_slice(out, values[i]);
    return count % 5 != 0;
}

static void add_emit(struct collector *collector, const struct emit *emit, bool as_string) {
    struct error err;
    /* A block of the exact size lets ASan see any read beyond the key and its padding. */
    size_t size = emit->key.size - as_string;
    size_t block_bytes = size + (as_string ? KEY_STRING_PADDING_BYTES : 0);
    char *exact = memset(memory_zeroed(block_bytes, 1), 'x', block_bytes);
    memcpy(exact, emit->key.data + as_string, size);
    struct slice key = {exact, size};
    bool added = as_string ? collector_add_strings(collector, &key, 1, &emit->value, &err)
                           : collector_add(collector, key, &emit->value, &err);
    free(exact);
    REQUIRE(added, "%s", err.message);
}

/* `twin` sees only the records that are committed, as when lost work is computed again. */
static void run_record(struct trial *trial, struct collector *collector, struct collector *twin,
                       uint64_t position) {
    struct random *random = &trial->random;
    bool is_large = random_one_in(random, 60);
    bool fails = random_one_in(random, is_large ? 2 : 80);
    collector_begin(collector, position);
    if (!fails) collector_begin(twin, position);
    for (size_t left = random_below(random, is_large ? MAX_RECORD_EMITS : 6); left > 0; left--) {
        struct emit emit = {trial->keys[random_below(random, trial->key_count)], draw_value(trial),
                            position, trial->emits.count, false};
        add_emit(collector, &emit, !key_is_absent(emit.key) && random_below(random, 2));
        if (fails) continue;
        add_emit(twin, &emit, false);
        LIST_PUSH(&trial->emits, emit);
    }
    if (fails) {
        collector_rollback(collector);
        collector_stop_folding(twin);
        return;
    }
    struct error err;
    REQUIRE(collector_commit(collector, &err) && collector_commit(twin, &err), "%s", err.message);
}

static void run_split(struct trial *trial, struct collector *collector, uint32_t split) {
    struct memory_depot twin_memory = memory_depot_make();
    struct collector_settings twin_settings = trial->settings;
    twin_settings.depot = &twin_memory.depot;
    struct collector *twin = collector_create();
    collector_start(twin, &twin_settings);
    struct collector_settings settings = trial->settings;
    settings.output = split + 1;
    collector_start(collector, &settings);

    size_t record_count = random_below(&trial->random, settings.budget_bytes < 20000 ? 60 : 700);
    for (size_t i = 0; i < record_count; i++)
        run_record(trial, collector, twin, position_of(split, i));

    struct written written = collect_finish(collector);
    struct written again = collect_finish(twin);
    REQUIRE(written.run_count == again.run_count && written.digest == again.digest &&
                memory_depot_chunk_count(&trial->memory, settings.output) ==
                    twin_memory.chunks.count,
            "seed %u: a rollback or an earlier output left a trace", trial->seed);
    LIST_PUSH(&trial->feeds, (struct feed){settings.output, 0, written.run_count, split, ""});
    collector_free(twin);
    memory_depot_free(&twin_memory);
}

static int compare_emits(const void *left, const void *right) {
    const struct emit *a = left;
    const struct emit *b = right;
    int order = slice_compare(a->key, b->key);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* The emits of one key. */
struct group {
    struct emit *first;
    struct emit *end;
};

static struct group find_group(struct trial *trial, struct slice key) {
    struct emit *end = trial->emits.items + trial->emits.count;
    struct emit *first = trial->emits.items;
    for (struct emit *high = end; first < high;) {
        struct emit *middle = first + (high - first) / 2;
        if (slice_compare(middle->key, key) < 0) {
            first = middle + 1;
        } else {
            high = middle;
        }
    }
    struct group group = {first, first};
    for (; group.end < end && slice_equal(group.end->key, key); group.end++) {
        REQUIRE(!group.end->was_read, "seed %u: a key came twice", trial->seed);
        group.end->was_read = true;
    }
    REQUIRE(group.first < group.end, "seed %u: a key was never emitted", trial->seed);
    return group;
}

static __int128 scaled(struct datum number) {
    if (number.kind == DATUM_FLOAT) return (__int128)ldexp(number.real, FRACTION_BITS);
    return number.integer * ((__int128)1 << FRACTION_BITS);
}

static bool model_sum(struct group group, struct datum *sum) {
    __int128 exact = 0;
    bool has_float = false;
    for (const struct emit *emit = group.first; emit < group.end; emit++) {
        exact += scaled(emit->value);
        has_float |= emit->value.kind == DATUM_FLOAT;
    }
    __int128 whole = exact >> FRACTION_BITS;
    *sum = has_float ? float_datum(ldexp((double)exact, -FRACTION_BITS))
                     : integer_datum((int64_t)whole);
    return has_float || whole == sum->integer;
}

static struct datum model_extreme(struct group group, int sign) {
    struct datum best = group.first->value;
    for (const struct emit *emit = group.first; emit < group.end; emit++) {
        __int128 gain = sign * (scaled(emit->value) - scaled(best));
        if (gain > 0 || (gain == 0 && emit->value.kind == DATUM_INTEGER)) best = emit->value;
    }
    return best;
}

/* These two read the rest of a key, and return false if the merge then ends. */
static bool check_total(struct trial *trial, struct merge *merge, struct entry *entry) {
    enum combiner combiner = trial->settings.combiner;
    struct group group = find_group(trial, entry->key);
    struct total *total = total_create(combiner);
    bool more;
    do {
        total_add_stored(total, entry->value);
    } while ((more = read_entry(merge, entry)) && !entry->starts_key);

    struct datum expected = model_extreme(group, combiner == COMBINE_MIN ? -1 : 1);
    bool fits = combiner != COMBINE_SUM || model_sum(group, &expected);
    struct datum actual;
    REQUIRE(total_value(total, &actual) == fits, "seed %u: wrong about overflow", trial->seed);
    REQUIRE(!fits || (actual.kind == expected.kind && actual.integer == expected.integer),
            "seed %u: wrong total", trial->seed);
    total_free(total);
    return more;
}

static bool check_values(struct trial *trial, struct merge *merge, struct entry *entry) {
    struct slice key = entry->key;
    struct group group = find_group(trial, key);
    const struct emit *emit = group.first;
    bool more;
    do {
        REQUIRE(emit < group.end && entry->position == emit->position &&
                    slice_equal(key, emit->key) && slice_equal(entry->key, emit->key),
                "seed %u: an entry is out of place", trial->seed);
        struct slice rest = entry->value;
        do {
            REQUIRE(emit < group.end && slice_starts_with(rest, emit->value.packed),
                    "seed %u: wrong value", trial->seed);
            rest = slice_after(rest, emit++->value.packed.size);
        } while (rest.size > 0 && trial->settings.combiner == COMBINE_FUNCTION);
        REQUIRE(rest.size == 0, "seed %u: a value grew", trial->seed);
    } while ((more = read_entry(merge, entry)) && !entry->starts_key);
    REQUIRE(emit == group.end, "seed %u: values were lost", trial->seed);
    return more;
}

static void check_partition(struct trial *trial, uint32_t partition) {
    static const size_t BUDGETS[] = {0, 1 << 20, 64 << 20};
    enum combiner combiner = trial->settings.combiner;
    struct merge *merge = merge_open(&(struct merge_settings){
        .depot = &trial->memory.depot,
        .feeds = trial->feeds,
        .partition = partition,
        .budget_bytes = BUDGETS[random_below(&trial->random, COUNT_OF(BUDGETS))],
        .scratch_output = SCRATCH_OUTPUT,
    });
    struct slice previous = {0};
    struct entry entry;
    for (bool more = read_entry(merge, &entry); more;) {
        REQUIRE(entry.starts_key && (!previous.data || slice_compare(previous, entry.key) < 0),
                "seed %u: keys are out of order", trial->seed);
        REQUIRE(!key_is_absent(entry.key) || partition == trial->settings.keyless_partition,
                "seed %u: a keyless value is in the wrong partition", trial->seed);
        previous = arena_copy(&trial->arena, entry.key);
        more = combiner == COMBINE_NONE || combiner == COMBINE_FUNCTION
                   ? check_values(trial, merge, &entry)
                   : check_total(trial, merge, &entry);
    }
    cr_assert_eq(merge_fraction(merge), 1, "seed %u", trial->seed);
    merge_close(merge);
    cr_assert_eq(memory_depot_chunk_count(&trial->memory, SCRATCH_OUTPUT), 0);
}

static void run_trial(struct collector *collector, enum combiner combiner, unsigned seed) {
    static const size_t BUDGETS[] = {0, 16 << 10, 64 << 10, 256 << 10, 16 << 20};
    static const size_t KEY_COUNTS[] = {1, 5, 100, 5000};
    struct trial trial = {.seed = seed, .random = {(uint64_t)seed << 8 | combiner}};
    struct random *random = &trial.random;
    trial.memory = memory_depot_make();
    uint32_t partition_count = 1 + random_below(random, 4);
    trial.settings = (struct collector_settings){
        .depot = &trial.memory.depot,
        .partition_count = partition_count,
        .keyless_partition = random_below(random, partition_count),
        .budget_bytes = BUDGETS[seed % COUNT_OF(BUDGETS)],
        .combiner = combiner,
        .fold = concatenate,
    };
    trial.key_count = KEY_COUNTS[random_below(random, COUNT_OF(KEY_COUNTS))];
    trial.keys = arena_zeroed(&trial.arena, trial.key_count, sizeof *trial.keys);
    for (size_t i = 0; i < trial.key_count; i++) trial.keys[i] = draw_key(&trial);

    uint32_t split_count = 1 + random_below(random, 4);
    for (uint32_t split = 0; split < split_count; split++) run_split(&trial, collector, split);
    if (trial.emits.count > 0)
        qsort(trial.emits.items, trial.emits.count, sizeof(struct emit), compare_emits);
    for (uint32_t partition = 0; partition < partition_count; partition++)
        check_partition(&trial, partition);
    LIST_EACH (emit, &trial.emits) REQUIRE(emit->was_read, "seed %u: a key was lost", seed);

    LIST_FREE(&trial.emits);
    LIST_FREE(&trial.feeds);
    arena_free(&trial.arena);
    memory_depot_free(&trial.memory);
}

static void run_trials(enum combiner combiner) {
    struct collector *collector = collector_create();
    for (unsigned seed = 0; seed < SEED_COUNT; seed++) run_trial(collector, combiner, seed);
    collector_free(collector);
}

Test(shuffle_model, values_arrive_in_input_order) {
    run_trials(COMBINE_NONE);
}

Test(shuffle_model, folding_keeps_the_order_of_values) {
    run_trials(COMBINE_FUNCTION);
}

Test(shuffle_model, sums_are_exact) {
    run_trials(COMBINE_SUM);
}

Test(shuffle_model, min_finds_the_least) {
    run_trials(COMBINE_MIN);
}

Test(shuffle_model, max_finds_the_greatest) {
    run_trials(COMBINE_MAX);
}
