#include "core/task/shuffle/tournament.h"

#include "core/base/memory.h"
#include "core/task/shuffle/chunk_reader.h"
#include "core/task/shuffle/word.h"

/* A key's *rank* is a number that orders as keys do: its first RANKED_BYTES, padded with zeros, and
 * then its size. Longer keys share the size LONG_KEY, and are compared in full when ranks tie. */
enum { RANKED_BYTES = 15, LONG_KEY = RANKED_BYTES + 1 };
static const uint128 RANK_ENDED = ~(uint128)0 - 1; /* Leaves room for precedes() to add 1. */

enum { STREAK_WINS = 2 };

/* All that a match needs to know of a reader's entry. */
struct contender {
    uint64_t rank_high;
    uint64_t rank_low;
    uint64_t position;
    uint64_t reader;
};

struct tournament {
    size_t count;
    struct chunk_reader *readers;
    struct contender *losers; /* Node n has children 2n and 2n + 1; reader r is `count` + r. */
    size_t winner;
    uint64_t streak;            /* How many times in a row the winner has won again. */
    struct contender runner_up; /* Known once the streak passes STREAK_WINS. */
    uint64_t returned_count;
    struct buffer key; /* The last one returned, which must outlive its chunk. */
    uint128 key_rank;
};

struct tournament *tournament_open(struct depot *depot, const struct run_source *sources,
                                   size_t count, uint32_t partition) {
    struct tournament *tournament = memory_zeroed(1, sizeof *tournament);
    tournament->count = count;
    tournament->readers = memory_zeroed(count, sizeof *tournament->readers);
    tournament->losers = memory_zeroed(count, sizeof *tournament->losers);
    buffer_reserve(&tournament->key, CHUNK_READER_PADDING_BYTES);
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
    free(tournament->losers);
    buffer_free(&tournament->key);
    free(tournament);
}

static inline uint128 rank_of(struct slice key) {
    size_t ranked_bytes = key.size < RANKED_BYTES ? key.size : RANKED_BYTES;
    size_t size = key.size < LONG_KEY ? key.size : LONG_KEY;
    return (word_load_ordered(key.data) & ~(~(uint128)0 >> (8 * ranked_bytes))) | size;
}

static inline bool is_long(uint128 rank) {
    return (uint8_t)rank == LONG_KEY;
}

static inline uint128 join(uint64_t high, uint64_t low) {
    return (uint128)high << 64 | low;
}

static inline struct contender contender_of(const struct tournament *tournament, size_t index) {
    const struct chunk_reader *reader = &tournament->readers[index];
    uint128 rank = reader->ended ? RANK_ENDED : rank_of(reader->key);
    return (struct contender){(uint64_t)(rank >> 64), (uint64_t)rank, reader->position, index};
}

/* Who wins is as good as random, so this and exchange() use arithmetic and not branches. */
static inline bool precedes(const struct tournament *tournament, struct contender a,
                            struct contender b) {
    uint64_t rank_difference = (a.rank_high ^ b.rank_high) | (a.rank_low ^ b.rank_low);
    if ((rank_difference | ((uint8_t)a.rank_low ^ LONG_KEY)) == 0) {
        const struct chunk_reader *readers = tournament->readers;
        int order = slice_compare(readers[a.reader].key, readers[b.reader].key);
        if (order != 0) return order < 0;
    }
    bool wins_tie = join(a.position, a.reader) < join(b.position, b.reader);
    return join(a.rank_high, a.rank_low) < join(b.rank_high, b.rank_low + wins_tie);
}

static inline void exchange(uint64_t *a, uint64_t *b, bool wanted) {
    uint64_t difference = (*a ^ *b) & (0 - (uint64_t)wanted);
    *a ^= difference;
    *b ^= difference;
}

/* Leaves the loser at `node`, and returns the winner. */
static inline struct contender play(const struct tournament *tournament, struct contender *node,
                                    struct contender rising) {
    bool node_wins = precedes(tournament, *node, rising);
    exchange(&node->rank_high, &rising.rank_high, node_wins);
    exchange(&node->rank_low, &rising.rank_low, node_wins);
    exchange(&node->position, &rising.position, node_wins);
    exchange(&node->reader, &rising.reader, node_wins);
    return rising;
}

static struct contender play_subtree(struct tournament *tournament, size_t node) {
    if (node >= tournament->count) return contender_of(tournament, node - tournament->count);
    struct contender left = play_subtree(tournament, 2 * node);
    struct contender right = play_subtree(tournament, 2 * node + 1);
    bool left_wins = precedes(tournament, left, right);
    tournament->losers[node] = left_wins ? right : left;
    return left_wins ? left : right;
}

static bool play_all(struct tournament *tournament, uint128 *rank, struct error *err) {
    for (size_t i = 0; i < tournament->count; i++)
        if (!chunk_reader_advance(&tournament->readers[i], err)) return false;
    struct contender winner = play_subtree(tournament, 1);
    tournament->winner = winner.reader;
    *rank = join(winner.rank_high, winner.rank_low);
    return true;
}

/* The runner-up lost only to the winner, so it lies on the winner's path. */
static struct contender find_runner_up(const struct tournament *tournament) {
    struct contender best = {.rank_high = RANK_ENDED >> 64, .rank_low = (uint64_t)RANK_ENDED};
    for (size_t node = (tournament->count + tournament->winner) / 2; node > 0; node /= 2)
        if (precedes(tournament, tournament->losers[node], best)) best = tournament->losers[node];
    return best;
}

/* A run that keeps winning, as with the many values of one key, need only beat the runner-up. */
static inline bool extends_streak(struct tournament *tournament, struct contender next) {
    if (tournament->streak < STREAK_WINS) return false;
    if (tournament->streak == STREAK_WINS) tournament->runner_up = find_runner_up(tournament);
    return precedes(tournament, next, tournament->runner_up);
}

static inline bool replace_winner(struct tournament *tournament, uint128 *rank, struct error *err) {
    size_t previous = tournament->winner;
    if (!chunk_reader_advance(&tournament->readers[previous], err)) return false;
    struct contender winner = contender_of(tournament, previous);
    if (tournament->count > 1 && !extends_streak(tournament, winner)) {
        struct contender *losers = tournament->losers;
        for (size_t node = (tournament->count + previous) / 2; node > 0; node /= 2)
            winner = play(tournament, &losers[node], winner);
    }
    tournament->streak = (tournament->streak + 1) * (winner.reader == previous);
    tournament->winner = winner.reader;
    *rank = join(winner.rank_high, winner.rank_low);
    return true;
}

/* Makes `key` the last one returned. True if it was not already. */
static inline bool keep_key(struct tournament *tournament, struct slice key, uint128 rank) {
    struct buffer *kept = &tournament->key;
    bool differs = rank != tournament->key_rank;
    tournament->key_rank = rank;
    if (!is_long(rank)) {
        /* Copying a fixed size, needed or not, costs less than deciding. */
        memcpy(kept->data, key.data, CHUNK_READER_PADDING_BYTES);
        kept->size = key.size;
        return differs;
    }
    if (!differs && slice_equal(key, buffer_slice(kept))) return false;
    kept->size = 0;
    buffer_append_slice(kept, key);
    return true;
}

enum merge_outcome tournament_next(struct tournament *tournament, struct entry *entry,
                                   struct error *err) {
    uint128 rank;
    bool played = tournament->returned_count == 0 ? play_all(tournament, &rank, err)
                                                  : replace_winner(tournament, &rank, err);
    if (!played) return MERGE_FAILED;
    const struct chunk_reader *reader = &tournament->readers[tournament->winner];
    if (reader->ended) return MERGE_END;
    entry->starts_key = keep_key(tournament, reader->key, rank);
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
