#include "storage/stores/store.h"

#include "core/base/file.h"
#include "core/base/memory.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <stdlib.h>

/* A map cannot grow during a transaction, so each begins with at least this much to spare. */
enum { HEADROOM_BYTES = 512 << 20 };

struct store {
    char *folder;
    MDB_env *environment;
    MDB_txn *transaction; /* Reads use it too: with one owner there is nobody to block. */
    MDB_dbi rows;
    int failure; /* The first since the last commit. */
    size_t uncommitted_bytes;
    bool must_remap;
    bool covers_values;
    uint64_t digest, committed_digest;
};

static struct store_key extend(struct store_key key, uint64_t number, unsigned width_bytes) {
    while (width_bytes-- > 0) key.bytes[key.size++] = (uint8_t)(number >> 8 * width_bytes);
    return key;
}

struct store_key store_key_of(uint8_t table, uint64_t number) {
    return extend((struct store_key){.bytes = {table}, .size = 1}, number, 8);
}

struct store_key store_key_of_chunk(uint8_t table, struct chunk_name name) {
    struct store_key key = extend(store_key_of(table, name.output), name.run, 4);
    return extend(extend(key, name.partition, 4), name.index, 4);
}

uint64_t store_key_first_number(struct slice key) {
    uint64_t number = 0;
    if (key.size > sizeof number) memcpy(&number, key.data + 1, sizeof number);
    return be64toh(number);
}

static bool note(struct store *store, int status) {
    if (status != MDB_SUCCESS && status != MDB_NOTFOUND && !store->failure) store->failure = status;
    return status == MDB_SUCCESS;
}

static void make_room(struct store *store) {
    MDB_envinfo info;
    MDB_stat stat;
    mdb_env_info(store->environment, &info);
    mdb_env_stat(store->environment, &stat);
    size_t used_bytes = (info.me_last_pgno + 1) * stat.ms_psize;
    size_t map_bytes = info.me_mapsize;
    if (map_bytes < used_bytes + HEADROOM_BYTES) {
        map_bytes = used_bytes + used_bytes / 2 + HEADROOM_BYTES + STORE_TRANSACTION_BYTES;
    } else if (!store->must_remap) {
        return;
    }
    store->must_remap = false;
    int status = mdb_env_set_mapsize(store->environment, map_bytes);
    /* LMDB has given up the old map by now, and cannot be used without one. */
    if (status != MDB_SUCCESS) memory_exhausted(map_bytes);
}

static bool begin(struct store *store) {
    if (store->failure) return false;
    if (store->transaction) return true;
    make_room(store);
    return note(store, mdb_txn_begin(store->environment, NULL, 0, &store->transaction)) &&
           note(store, mdb_dbi_open(store->transaction, NULL, 0, &store->rows));
}

static bool describe(const struct store *store, int status, struct error *err) {
    /* LMDB reports a write that a full disk cut short as EIO. */
    if (status == EIO || status == ENOSPC || status == EDQUOT || status == EFBIG) {
        return error_set(err, "cannot write to %s: %s; free some space there", store->folder,
                         status == EIO ? "the disk is full or failing" : mdb_strerror(status));
    }
    return error_set(err, "cannot use the store in %s: %s", store->folder, mdb_strerror(status));
}

static MDB_val value_of(struct slice bytes) {
    return (MDB_val){bytes.size, (void *)(bytes.size ? bytes.data : "")};
}

static struct slice slice_of(MDB_val value) {
    return (struct slice){value.mv_data, value.mv_size};
}

static bool find(struct store *store, struct slice key, struct slice *value) {
    MDB_val name = value_of(key), data;
    if (!begin(store) || !note(store, mdb_get(store->transaction, store->rows, &name, &data))) {
        return false;
    }
    *value = slice_of(data);
    return true;
}

static void put_undigested(struct store *store, struct slice key, struct slice value) {
    MDB_val name = value_of(key), data = value_of(value);
    if (begin(store)) note(store, mdb_put(store->transaction, store->rows, &name, &data, 0));
}

static void put(struct store *store, struct slice key, struct slice value) {
    struct slice former;
    if (find(store, key, &former))
        store->digest -= store_row_digest(key, former, store->covers_values);
    store->digest += store_row_digest(key, value, store->covers_values);
    put_undigested(store, key, value);
}

static void end_transaction(struct store *store) {
    uint64_t digest = htole64(store->digest);
    if (store->digest != store->committed_digest) {
        put_undigested(store, STORE_DIGEST_KEY,
                       (struct slice){(const char *)&digest, sizeof digest});
    }
    if (store->transaction && store->failure) mdb_txn_abort(store->transaction);
    if (store->transaction && !store->failure) note(store, mdb_txn_commit(store->transaction));
    store->transaction = NULL;
    if (store->failure) store->digest = store->committed_digest;
    store->committed_digest = store->digest;
}

bool store_commit(struct store *store, struct error *err) {
    end_transaction(store);
    store->uncommitted_bytes = 0;
    int status = store->failure;
    store->failure = 0;
    return status == MDB_SUCCESS || describe(store, status, err);
}

bool store_sync(struct store *store, struct error *err) {
    int status = mdb_env_sync(store->environment, true);
    return status == MDB_SUCCESS || describe(store, status, err);
}

static bool take_up(struct store *store, uint32_t format, struct error *err) {
    uint32_t stamp = htobe32(format);
    struct slice found;
    if (find(store, STORE_DIGEST_KEY, &found)) {
        memcpy(&store->digest, found.data, sizeof store->digest);
        store->committed_digest = store->digest = le64toh(store->digest);
    }
    if (!find(store, STORE_FORMAT_KEY, &found)) {
        put(store, STORE_FORMAT_KEY, (struct slice){(const char *)&stamp, sizeof stamp});
    }
    return store_commit(store, err);
}

static bool open_environment(struct store *store, enum store_durability durability,
                             struct error *err) {
    unsigned flags = MDB_NOLOCK | (durability == STORE_UNSYNCED ? MDB_NOSYNC : 0);
    int status = mdb_env_create(&store->environment);
    if (status == MDB_SUCCESS)
        status = mdb_env_open(store->environment, store->folder, flags, 0600);
    if (status != MDB_SUCCESS) return describe(store, status, err);
    int descriptor;
    mdb_env_get_fd(store->environment, &descriptor);
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return true;
}

struct store *store_open(const char *folder, uint32_t format, enum store_durability durability,
                         struct error *err) {
    struct store *store = memory_zeroed(1, sizeof *store);
    store->folder = memory_copy_text(folder);
    store->covers_values = durability == STORE_SYNCED;
    if (file_make_folder(folder, err) && open_environment(store, durability, err) &&
        take_up(store, format, err)) {
        return store;
    }
    store_close(store);
    return NULL;
}

void store_close(struct store *store) {
    if (!store) return;
    if (store->transaction) mdb_txn_abort(store->transaction);
    if (store->environment) mdb_env_close(store->environment);
    free(store->folder);
    free(store);
}

static struct slice bytes_of(const struct store_key *key) {
    return (struct slice){(const char *)key->bytes, key->size};
}

void store_put(struct store *store, struct store_key key, struct slice value) {
    store->uncommitted_bytes += key.size + value.size;
    put(store, bytes_of(&key), value);
}

bool store_get(struct store *store, struct store_key key, struct slice *value) {
    return find(store, bytes_of(&key), value);
}

bool store_seek(struct store *store, struct store_key from, size_t prefix_bytes, struct slice *key,
                struct slice *value) {
    MDB_cursor *cursor;
    if (!begin(store) || !note(store, mdb_cursor_open(store->transaction, store->rows, &cursor))) {
        return false;
    }
    MDB_val name = {from.size, from.bytes};
    MDB_val data = {0};
    bool found = note(store, mdb_cursor_get(cursor, &name, &data, MDB_SET_RANGE));
    mdb_cursor_close(cursor);
    *key = slice_of(name);
    *value = slice_of(data);
    return found && slice_starts_with(*key, (struct slice){(const char *)from.bytes, prefix_bytes});
}

void store_delete(struct store *store, struct store_key prefix) {
    struct slice key;
    struct slice value;
    while (store_seek(store, prefix, prefix.size, &key, &value)) {
        store->digest -= store_row_digest(key, value, store->covers_values);
        /* The key that was found lies in a page that deleting rewrites. */
        struct store_key copy = {.size = key.size <= sizeof copy.bytes ? key.size : 0};
        memcpy(copy.bytes, key.data, copy.size);
        MDB_val name = {copy.size, copy.bytes};
        if (!note(store, mdb_del(store->transaction, store->rows, &name, NULL))) return;
    }
}

size_t store_uncommitted_bytes(const struct store *store) {
    return store->uncommitted_bytes;
}

void store_release_pages(struct store *store) {
    end_transaction(store);
    store->must_remap = true;
}
