#include "core/task/shuffle/pending.h"

#include "core/base/encoding/key.h"

#include <xxhash.h>

struct head {
    uint64_t low;
    uint64_t high;
};

void pending_free(struct pending *pending) {
    buffer_free(&pending->pairs);
    buffer_free(&pending->log);
}

/* Loads up to 16 bytes and reads none beyond them. The sizes of keys defeat branch prediction, so
 * every width is loaded, from zeros if the key is too short for it. Overlaps agree. */
static inline struct head load_head(struct slice key) {
    static const char ZEROS[PAIR_HEAD_BYTES];
    const char *const sources[2] = {ZEROS, key.data};
    size_t size = key.size;
    const uint8_t *bytes = (const uint8_t *)sources[size >= 1];
    const char *halves = sources[size >= 4];
    const char *words = sources[size >= 8];

    size_t last = (size - 1) % 4;
    uint64_t low = bytes[0] | (uint64_t)bytes[last / 2] << (8 * (last / 2)) |
                   (uint64_t)bytes[last] << (8 * last);
    low |= word_load_half(halves) | word_load_half(halves + size % 4) << (8 * (size % 4));
    low |= word_load(words);
    uint64_t high = word_load(sources[size > 8] + (size - 1) % 8 + 1) >> (8 * (0 - size) % 64);
    return (struct head){low, high};
}

/* The hash chooses the partition, so changing it makes stored outputs unusable. The constants are
 * the fractions of the square roots of 2 and 3, and of the golden ratio. */
static inline uint32_t hash_head(struct head head, size_t size) {
    uint128 product = (uint128)(head.low ^ 0x6a09e667f3bcc908) * (head.high ^ 0xbb67ae8584caa73b);
    uint64_t folded = (uint64_t)product ^ (uint64_t)(product >> 64);
    return (uint32_t)((folded + size) * 0x9e3779b97f4a7c15 >> 32);
}

static inline void set_short_key(struct pair *pair, struct head head, size_t size,
                                 enum pair_kind kind) {
    word_store(pair->head, head.low);
    word_store(pair->head + 8, head.high);
    pair->hash = hash_head(head, size);
    pair->form = pair_form(size, kind);
}

static void log_word(struct buffer *log, uint64_t word) {
    word_store(buffer_reserve(log, sizeof word), word);
    log->size += sizeof word;
}

/* Adds a pair that lacks only its value. */
static inline struct pair *add_key(struct pending *pending, struct slice key, enum pair_kind kind) {
    struct pair *pair = (struct pair *)buffer_reserve(&pending->pairs, sizeof *pair);
    pending->pairs.size += sizeof *pair;
    if (key.size <= PAIR_HEAD_BYTES) {
        set_short_key(pair, load_head(key), key.size, kind);
        return pair;
    }
    memcpy(pair->head, key.data, PAIR_HEAD_BYTES);
    pair->hash = (uint32_t)XXH3_64bits(key.data, key.size);
    pair->form = pair_form(pair_long_key_code(pending->log.size), kind);
    log_word(&pending->log, key.size);
    buffer_append_slice(&pending->log, key);
    return pair;
}

static enum pair_kind kind_of(const struct datum *number) {
    return number->kind == DATUM_FLOAT ? PAIR_FLOAT : PAIR_INTEGER;
}

/* Here and below, copying `integer` copies the bits of either kind of number. */
void pending_add_number(struct pending *pending, struct slice key, const struct datum *number) {
    add_key(pending, key, kind_of(number))->integer = number->integer;
}

/* The string is padded, so two loads and a mask take the place of load_head(). */
static inline void set_short_string(struct pair *pair, struct slice string, enum pair_kind kind) {
    static const char ONES_THEN_ZEROS[2 * PAIR_HEAD_BYTES] = {[0 ... PAIR_HEAD_BYTES - 1] = ~0};
    _Static_assert(PAIR_HEAD_BYTES <= (int)KEY_STRING_PADDING_BYTES, "the loads stay in bounds");
    const char *mask = ONES_THEN_ZEROS + PAIR_HEAD_BYTES - string.size;
    struct head tagged = {(word_load(string.data) & word_load(mask)) << 8 | KEY_STRING_TAG,
                          word_load(string.data + 7) & word_load(mask + 7)};
    set_short_key(pair, tagged, string.size + 1, kind);
}

void pending_add_short_string(struct pending *pending, struct slice string,
                              const struct datum *number) {
    struct pair *pair = (struct pair *)buffer_reserve(&pending->pairs, sizeof *pair);
    pending->pairs.size += sizeof *pair;
    pair->integer = number->integer;
    set_short_string(pair, string, kind_of(number));
}

size_t pending_add_short_strings(struct pending *pending, const struct slice *strings, size_t count,
                                 const struct datum *number) {
    struct pair *pairs = (struct pair *)buffer_reserve(&pending->pairs, count * sizeof *pairs);
    enum pair_kind kind = kind_of(number);
    int64_t bits = number->integer;
    size_t added = 0;
    for (; added < count && strings[added].size < PAIR_HEAD_BYTES; added++) {
        set_short_string(&pairs[added], strings[added], kind);
        pairs[added].integer = bits;
    }
    pending->pairs.size += added * sizeof *pairs;
    return added;
}

void pending_add_value(struct pending *pending, struct slice key, const struct datum *value,
                       uint64_t position) {
    struct buffer *log = &pending->log;
    struct pair *pair = add_key(pending, key, PAIR_VALUE);
    pair->offset = log->size;
    log_word(log, position);
    log_word(log, 0);
    size_t start = log->size;
    datum_append(log, value);
    word_store(log->data + start - sizeof(uint64_t), log->size - start);
}

void pending_set_group(struct pending *pending, struct slice group) {
    struct pair *end = (struct pair *)(pending->pairs.data + pending->pairs.size);
    end[-1].hash = (uint32_t)XXH3_64bits(group.data, group.size);
}
