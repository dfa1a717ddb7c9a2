/* A radix sort, most significant digit first. Keys often share a prefix and use few of the values
 * of a byte, so each digit is put together from just the bits that differ among the pairs at hand.
 */
#include "core/task/shuffle/pair_sort.h"

enum {
    INSERTION_LIMIT = 14,
    DIGIT_BITS = 12,
    DIGIT_FIELDS = 3,
    LONGER_THAN_HEAD = PAIR_HEAD_BYTES + 1,
};

/* Pairs whose keys agree on their first `depth` bytes, and whose heads hold the next ones. */
struct range {
    struct pair *pairs;
    size_t count;
    size_t depth;
};

struct sorter {
    struct pair *scratch;
    const char *log;
};

/* Some neighbouring bits of one byte of the head, and where they go in the digit. */
struct field {
    unsigned byte;
    unsigned mask;
    unsigned shift; /* To the right, once the bits have been moved DIGIT_BITS to the left. */
};

struct digit {
    struct field fields[DIGIT_FIELDS];
    unsigned bits;
};

static inline bool is_before(const struct pair *a, const struct pair *b, const char *log) {
    uint128 first = word_load_ordered(a->head);
    uint128 second = word_load_ordered(b->head);
    if (first != second) return first < second;
    if (!pair_has_long_key(a) || !pair_has_long_key(b)) return pair_key_code(a) < pair_key_code(b);
    return slice_compare(pair_key(a, log), pair_key(b, log)) < 0;
}

static void insertion_sort(struct pair *pairs, size_t count, const char *log) {
    for (size_t i = 1; i < count; i++) {
        if (!is_before(&pairs[i], &pairs[i - 1], log)) continue;
        struct pair moving = pairs[i];
        size_t place = i;
        do {
            pairs[place] = pairs[place - 1];
            place--;
        } while (place > 0 && is_before(&moving, &pairs[place - 1], log));
        pairs[place] = moving;
    }
}

static void find_differing_bits(struct range range, char differing[PAIR_HEAD_BYTES]) {
    const char *first = range.pairs[0].head;
    uint64_t low = 0;
    uint64_t high = 0;
    for (size_t i = 1; i < range.count; i++) {
        low |= word_load(range.pairs[i].head) ^ word_load(first);
        high |= word_load(range.pairs[i].head + 8) ^ word_load(first + 8);
    }
    word_store(differing, low);
    word_store(differing + 8, high);
}

/* Gives a digit of no bits if all heads are equal. */
static struct digit choose_digit(struct range range) {
    char differing[PAIR_HEAD_BYTES];
    find_differing_bits(range, differing);
    unsigned wanted = 64 - (unsigned)__builtin_clzll(range.count) + 1;
    if (wanted > DIGIT_BITS) wanted = DIGIT_BITS;

    struct digit digit = {0};
    unsigned used = 0;
    for (unsigned byte = 0; byte < PAIR_HEAD_BYTES && used < DIGIT_FIELDS; byte++) {
        unsigned bits = (uint8_t)differing[byte];
        if (bits == 0 || digit.bits == wanted) continue;
        unsigned top = 32 - (unsigned)__builtin_clz(bits);
        unsigned width = top - (unsigned)__builtin_ctz(bits);
        if (width > wanted - digit.bits) width = wanted - digit.bits;
        for (unsigned i = 0; i < used; i++) digit.fields[i].shift -= width;
        digit.fields[used++] = (struct field){
            .byte = byte,
            .mask = ((1U << width) - 1) << (top - width),
            .shift = DIGIT_BITS + top - width,
        };
        digit.bits += width;
    }
    return digit;
}

static inline uint32_t digit_of(const struct digit *digit, const struct pair *pair) {
    uint32_t value = 0;
#pragma GCC unroll DIGIT_FIELDS
    for (int i = 0; i < DIGIT_FIELDS; i++) {
        struct field field = digit->fields[i];
        value |= ((uint8_t)pair->head[field.byte] & field.mask) << DIGIT_BITS >> field.shift;
    }
    return value;
}

/* Among equal heads, the shorter key is a prefix of the longer. */
static inline uint32_t size_class(const struct pair *pair, size_t depth, const char *log) {
    size_t size = pair_key(pair, log).size - depth;
    return size < LONGER_THAN_HEAD ? (uint32_t)size : LONGER_THAN_HEAD;
}

/* Turns the size of each bucket into its start. */
static void accumulate(uint32_t *buckets, size_t bucket_count) {
    uint32_t start = 0;
    for (size_t i = 0; i < bucket_count; i++) {
        uint32_t size = buckets[i];
        buckets[i] = start;
        start += size;
    }
}

static void load_heads(struct range range, const char *log) {
    for (size_t i = 0; i < range.count; i++) {
        struct pair *pair = &range.pairs[i];
        struct slice next =
            slice_at_most(slice_after(pair_key(pair, log), range.depth), PAIR_HEAD_BYTES);
        memset(pair->head, 0, PAIR_HEAD_BYTES);
        memcpy(pair->head, next.data, next.size);
    }
}

/* Orders pairs with equal heads by size. Returns those whose keys go on, with their next heads. */
static struct range split_by_size(const struct sorter *sorter, struct range range) {
    uint32_t buckets[LONGER_THAN_HEAD + 1] = {0};
    for (size_t i = 0; i < range.count; i++)
        buckets[size_class(&range.pairs[i], range.depth, sorter->log)]++;
    size_t longer_count = buckets[LONGER_THAN_HEAD];
    if (buckets[size_class(&range.pairs[0], range.depth, sorter->log)] < range.count) {
        accumulate(buckets, LONGER_THAN_HEAD + 1);
        for (size_t i = 0; i < range.count; i++) {
            const struct pair *pair = &range.pairs[i];
            sorter->scratch[buckets[size_class(pair, range.depth, sorter->log)]++] = *pair;
        }
        memcpy(range.pairs, sorter->scratch, range.count * sizeof *range.pairs);
    }
    struct range longer = {range.pairs + range.count - longer_count, longer_count,
                           range.depth + PAIR_HEAD_BYTES};
    load_heads(longer, sorter->log);
    return longer;
}

static void sort_range(const struct sorter *sorter, struct range range);

/* Sorts all but a bucket that holds most of the pairs, and returns that one or an empty range.
 * Leaving it to the caller's loop bounds the depth of recursion. */
static struct range split_by_digit(const struct sorter *sorter, struct range range,
                                   struct digit digit) {
    uint32_t buckets[1 << DIGIT_BITS];
    size_t bucket_count = (size_t)1 << digit.bits;
    memset(buckets, 0, bucket_count * sizeof *buckets);
    struct pair *scratch = sorter->scratch;
    for (size_t i = 0; i < range.count; i++) {
        buckets[digit_of(&digit, &range.pairs[i])]++;
        scratch[i] = range.pairs[i];
    }
    accumulate(buckets, bucket_count);
    for (size_t i = 0; i < range.count; i++)
        range.pairs[buckets[digit_of(&digit, &scratch[i])]++] = scratch[i];

    /* Neighbouring small buckets are finished together, which spares a branch for each. */
    struct range most = {0};
    size_t unsorted = 0;
    size_t start = 0;
    for (size_t i = 0; i < bucket_count; start = buckets[i++]) {
        if (buckets[i] - start <= INSERTION_LIMIT) continue;
        insertion_sort(range.pairs + unsorted, start - unsorted, sorter->log);
        unsorted = buckets[i];
        struct range bucket = {range.pairs + start, buckets[i] - start, range.depth};
        if (bucket.count > range.count / 2) {
            most = bucket;
        } else {
            sort_range(sorter, bucket);
        }
    }
    insertion_sort(range.pairs + unsorted, range.count - unsorted, sorter->log);
    return most;
}

static void sort_range(const struct sorter *sorter, struct range range) {
    while (range.count > INSERTION_LIMIT) {
        struct digit digit = choose_digit(range);
        range = digit.bits ? split_by_digit(sorter, range, digit) : split_by_size(sorter, range);
    }
    insertion_sort(range.pairs, range.count, sorter->log);
}

void pair_sort(struct pair *pairs, struct pair *scratch, size_t count, const char *log) {
    sort_range(&(struct sorter){scratch, log}, (struct range){pairs, count, 0});
}
