/* An LMDB environment that one process owns, under a lock that its caller holds. Changes gather in
 * one transaction until store_commit(), which also reports the first thing that went wrong. */
#pragma once

#include "core/model/chunk.h"
#include "storage/stores/store_check.h"

/* A table's number and then big-endian numbers, so that rows sort by them. */
struct store_key {
    uint8_t bytes[31];
    uint8_t size;
};

/* Table 0 is the store's own. */
struct store_key store_key_of(uint8_t table, uint64_t number);
/* Its number is the chunk's output. It goes on with the run, partition and index, in 4 bytes each.
 */
struct store_key store_key_of_chunk(uint8_t table, struct chunk_name name);
/* The 8-byte number that follows the table's. */
uint64_t store_key_first_number(struct slice key);

enum store_durability {
    STORE_SYNCED,   /* A commit survives a power cut. */
    STORE_UNSYNCED, /* It survives only the process, until store_sync(). */
};

struct store;

/* Opens the store in `folder`, making both if need be. It must have been found sound or empty by
 * store_check(), covering its values if it is synced. */
struct store *store_open(const char *folder, uint32_t format, enum store_durability durability,
                         struct error *err);
/* Drops what is not committed. */
void store_close(struct store *store);

void store_put(struct store *store, struct store_key key, struct slice value);
/* Deletes every row whose key starts with `prefix`. */
void store_delete(struct store *store, struct store_key prefix);

/* What these find lasts until the store next changes or commits. */
bool store_get(struct store *store, struct store_key key, struct slice *value);
/* Finds the first row at or after `from` whose key starts with the first `prefix_bytes` of it. */
bool store_seek(struct store *store, struct store_key from, size_t prefix_bytes, struct slice *key,
                struct slice *value);

/* The caller commits before this passes STORE_TRANSACTION_BYTES by more than one large row. */
size_t store_uncommitted_bytes(const struct store *store);
enum { STORE_TRANSACTION_BYTES = 32 << 20 };

/* After a failure the transaction's changes are gone, and the store can be used again. */
bool store_commit(struct store *store, struct error *err);
bool store_sync(struct store *store, struct error *err);
/* Lets go of the file's pages, which otherwise count as this process's memory once read. That ends
 * the transaction, and a failure to commit it is kept for store_commit(). */
void store_release_pages(struct store *store);
