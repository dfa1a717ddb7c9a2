#include "core/task/shuffle/tournament.h"

#include "core/base/memory.h"
#include "core/task/shuffle/chunk_reader.h"
#include "core/task/shuffle/word.h"

/* A key's *rank* is a number that orders as keys do: its first RANKED_BYTES, padded with zeros, and
 * then its size. Longer keys share the size LONG_KEY, and are compared in full when ranks tie. */
enum { RANKED_BYTES = 15, LONG_KEY = RANKED_BYTES + 1 };
static const uint128 RANK_ENDED = ~(uint128)0 - 1; /* Leaves room for precedes() to add one. */

struct contender {
    uint128 rank;
    uint64_t position;
};

struct tournament {
    size_t count;
    struct chunk_reader *readers;
    struct contender *contenders; /* What matches need of each reader, packed for the cache. */
    size_t *losers;               /* Node n has children 2n and 2n + 1; reader r is `count` + r. */
    size_t winner;
    uint64_t returned_count;
    struct buffer key; /* The last one returned, which must outlive its chunk. */
    uint128 key_rank;
};

struct tournament *tournament_open(struct depot *depot, const struct run_source *sources,
                                   size_t count, uint32_t partition) {
    struct tournament *tournament = memory_zeroed(1, sizeof *tournament);
    tournament->count = count;
    tournament->readers = memory_zeroed(count, sizeof *tournament->readers);
    tournament->contenders = memory_zeroed(count, sizeof *tournament->contenders);
    tournament->losers = memory_zeroed(count, sizeof *tournament->losers);
    tournament->key_rank = RANK_ENDED;
    for (size_t i = 0; i < count; i++) {
        tournament->readers[i] = (struct chunk_reader){
            .depot = depot,
            .holder = sources[i].holder,
            .name = {.output = sources[i].output, .run = sources[i].run, .partition = partition},
        };
    }
    return tournament;
}

void tournament_close(struct tournament *tournament) {
    if (!tournament) return;
    for (size_t i = 0; i < tournament->count; i++) chunk_reader_free(&tournament->readers[i]);
    free(tournament->readers);
    free(tournament->contenders);
    free(tournament->losers);
    buffer_free(&tournament->key);
    free(tournament);
}

static inline uint128 rank_of(struct slice key) {
    uint128 bytes = (uint128)__builtin_bswap64(word_load(key.data)) << 64 |
                    __builtin_bswap64(word_load(key.data + 8));
    size_t ranked_bytes = key.size < RANKED_BYTES ? key.size : RANKED_BYTES;
    size_t size = key.size < LONG_KEY ? key.size : LONG_KEY;
    return (bytes & ~(~(uint128)0 >> (8 * ranked_bytes))) | size;
}

static inline bool is_long(uint128 rank) {
    return (uint8_t)rank == LONG_KEY;
}

static inline bool advance(struct tournament *tournament, size_t index, struct error *err) {
    struct chunk_reader *reader = &tournament->readers[index];
    if (!chunk_reader_advance(reader, err)) return false;
    tournament->contenders[index] = (struct contender){
        .rank = reader->ended ? RANK_ENDED : rank_of(reader->key),
        .position = reader->position,
    };
    return true;
}

/* Who wins is as good as random, so ties are carried in by arithmetic and not by branches. */
static inline bool precedes(const struct tournament *tournament, size_t a, size_t b) {
    const struct contender *first = &tournament->contenders[a];
    const struct contender *second = &tournament->contenders[b];
    if (is_long(first->rank) && first->rank == second->rank) {
        int order = slice_compare(tournament->readers[a].key, tournament->readers[b].key);
        if (order != 0) return order < 0;
    }
    bool wins_tie = ((uint128)first->position << 64 | a) < ((uint128)second->position << 64 | b);
    return first->rank < second->rank + wins_tie;
}

/* Plays every match under `node`, and returns the winner. */
static size_t play_subtree(struct tournament *tournament, size_t node) {
    if (node >= tournament->count) return node - tournament->count;
    size_t left = play_subtree(tournament, 2 * node);
    size_t right = play_subtree(tournament, 2 * node + 1);
    bool left_wins = precedes(tournament, left, right);
    tournament->losers[node] = left_wins ? right : left;
    return left_wins ? left : right;
}

static bool play_all(struct tournament *tournament, struct error *err) {
    for (size_t i = 0; i < tournament->count; i++)
        if (!advance(tournament, i, err)) return false;
    tournament->winner = play_subtree(tournament, 1);
    return true;
}

static inline bool replace_winner(struct tournament *tournament, struct error *err) {
    size_t winner = tournament->winner;
    if (!advance(tournament, winner, err)) return false;
    for (size_t node = (tournament->count + winner) / 2; node > 0; node /= 2) {
        size_t rival = tournament->losers[node];
        size_t exchange = (winner ^ rival) & (0 - (size_t)precedes(tournament, rival, winner));
        tournament->losers[node] = rival ^ exchange;
        winner ^= exchange;
    }
    tournament->winner = winner;
    return true;
}

/* Makes `key` the last one returned. True if it was not already. */
static inline bool keep_key(struct tournament *tournament, struct slice key, uint128 rank) {
    struct buffer *kept = &tournament->key;
    bool differs = rank != tournament->key_rank;
    tournament->key_rank = rank;
    if (!differs && (!is_long(rank) || slice_equal(key, buffer_slice(kept)))) return false;
    kept->size = 0;
    buffer_append_slice(kept, key);
    return true;
}

enum merge_outcome tournament_next(struct tournament *tournament, struct entry *entry,
                                   struct error *err) {
    bool played = tournament->returned_count == 0 ? play_all(tournament, err)
                                                  : replace_winner(tournament, err);
    if (!played) return MERGE_FAILED;
    const struct chunk_reader *reader = &tournament->readers[tournament->winner];
    if (reader->ended) return MERGE_END;
    entry->starts_key =
        keep_key(tournament, reader->key, tournament->contenders[tournament->winner].rank);
    entry->key = buffer_slice(&tournament->key);
    entry->value = reader->value;
    entry->position = reader->position;
    tournament->returned_count++;
    return MERGE_ENTRY;
}

uint64_t tournament_entry_estimate(const struct tournament *tournament) {
    uint64_t estimate = 0;
    for (size_t i = 0; i < tournament->count; i++)
        estimate += tournament->readers[i].entry_estimate;
    return estimate;
}

double tournament_fraction(const struct tournament *tournament) {
    if (tournament->returned_count == 0) return tournament->readers[tournament->winner].ended;
    return (double)tournament->returned_count / (double)tournament_entry_estimate(tournament);
}
