/* Runs a program on one node. It has no socket, disk or clock: the caller carries its batches,
 * decides when a stratum has ended everywhere, and keeps the time. Every node, the front too, does:
 *
 *     engine_begin_round()
 *     for each of the program's strata, until all nodes are idle and no batch is on its way:
 *         engine_begin_stratum(), then engine_step(), engine_take_batch() and engine_receive()
 *     engine_end_round()
 *
 * After a failure, only engine_tally(), engine_begin_round() and engine_close() may be called. */
#pragma once

#include "debugger/query/engine/row_source.h"
#include "debugger/query/language/drop_cause.h"

enum {
    ENGINE_DEFAULT_ROW_LIMIT = 1000000,
    /* A higher one counts as this, so that 32 bits number rows. */
    ENGINE_ROW_LIMIT_LIMIT = 30000000,
    /* What a round may hold for each row of its limit, or of the default if that is higher. */
    ENGINE_BYTES_PER_ROW = 1024,
};

struct engine;

struct engine_options {
    const struct program *program;  /* Borrowed. */
    const char *node, *front;       /* Copied. They are equal on the front. */
    struct text_list arguments;     /* Copied. As typed; the program decides their types. */
    struct row_source_list sources; /* The list is copied, and the sources are borrowed. */
    uint64_t row_limit; /* Rows and groups derived or received in a round; 0: default. */
};

/* Fails only for arguments that request_check() refuses. */
struct engine *engine_open(const struct engine_options *options, struct error *err);
/* Accepts NULL. */
void engine_close(struct engine *engine);

/* The same on every node. */
struct engine_round {
    int64_t now_ms;         /* What f_now() gives. */
    struct text_list nodes; /* Copied. All that take part; this node and the front are implied. */
    /* Counted from the query's start. A `periodic` fires if one of its ticks lies from `since_ms`
     * to `tick_ms`, both included. They are 0 in the first round. Later, `since_ms` is one more
     * than the previous round's `tick_ms`, so that a slow round loses no timer's turn. */
    uint64_t since_ms, tick_ms;
};

/* Forgets a round that has not ended, leaving no trace of it, so this also restarts one. */
void engine_begin_round(struct engine *engine, const struct engine_round *round);
/* From 0 up, each once. */
void engine_begin_stratum(struct engine *engine, size_t stratum);

enum engine_status {
    ENGINE_BUSY,
    ENGINE_IDLE, /* Nothing follows until a batch arrives or the next stratum begins. */
    ENGINE_FAILED,
};

/* Works for a few milliseconds at most, apart from growing or sorting a table. */
enum engine_status engine_step(struct engine *engine, struct error *err);

struct engine_batch {
    const char *node; /* Where it goes; never this node. */
    struct slice bytes;
};

/* Call it after each step until it returns false. The batch lasts until the next call on the
 * engine. It holds about 256 KB at most, plus one row. */
bool engine_take_batch(struct engine *engine, struct engine_batch *batch);
/* Takes in another engine's batch of this round, of whatever stratum; step again afterwards. Fails
 * if the bytes are damaged, or at the row limit. */
bool engine_receive(struct engine *engine, struct slice bytes, struct error *err);

/* Completes the last aggregates, and stores the rows of materialized tables. */
void engine_end_round(struct engine *engine);

/* `count` rows of `width` values each, one after another. */
struct answer_rows {
    const struct value *values;
    size_t count, width;
};

/* This node's rows of an output, sorted. Valid from the end of a round until the next begins. */
struct answer_rows engine_answer(struct engine *engine, const struct relation *output);

/* What a rule has done on this node in this round. */
struct rule_tally {
    uint64_t derived; /* New rows and groups: made here, for any node, or received. */
    uint64_t dropped[DROP_CAUSE_COUNT];
};

struct rule_tally engine_tally(const struct engine *engine, const struct rule *rule);
