#include "tests/support/random.h"

/* The SplitMix64 algorithm, which gives unrelated streams even for neighbouring seeds. */
uint64_t random_next(struct random *random) {
    random->state += 0x9e3779b97f4a7c15;
    uint64_t bits = random->state;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t random_below(struct random *random, uint64_t bound) {
    return (uint64_t)((unsigned __int128)random_next(random) * bound >> 64);
}

uint64_t random_between(struct random *random, uint64_t low, uint64_t high) {
    return low + random_below(random, high - low + 1);
}

bool random_one_in(struct random *random, uint64_t odds) {
    return random_below(random, odds) == 0;
}

int64_t random_integer(struct random *random) {
    uint64_t shift = random_between(random, 1, 63);
    int64_t magnitude = (int64_t)(random_next(random) >> shift);
    return random_one_in(random, 2) ? magnitude : ~magnitude;
}

void random_append(struct random *random, struct buffer *out, size_t count, struct slice alphabet) {
    for (size_t i = 0; i < count; i++) {
        uint64_t choice = random_below(random, alphabet.size ? alphabet.size : 256);
        buffer_append_byte(out, alphabet.size ? alphabet.data[choice] : (int)choice);
    }
}
