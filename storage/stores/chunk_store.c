#include "storage/stores/chunk_store.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "storage/stores/chunk_memory.h"
#include "storage/stores/store.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum { CHUNK_STORE_FORMAT = 2 };
enum { TABLE_SEALED = 1, TABLE_CHUNKS };
/* Both bound the worker's own memory. */
enum { COMMIT_BYTES = 2 << 20, RELEASE_BYTES = 16 << 20 };

struct chunk_store {
    struct arena arena;
    const char *folder;
    const char *store_folder;
    const char *unsynced_mark; /* A link whose target names the boot that has unsynced writes. */
    int lock;
    struct store *store;
    /* An output with a chunk here is sealed only here, so that a successor drops the rest. */
    struct chunk_memory memory;
    size_t read_bytes;
    struct chunk_reserve reserve;
};

/* Moves `*output` to the first one in the table that is not below it. */
static bool seek_output(struct chunk_store *chunks, uint8_t table, uint64_t *output) {
    struct slice key;
    struct slice value;
    if (!store_seek(chunks->store, store_key_of(table, *output), 1, &key, &value)) return false;
    *output = store_key_first_number(key);
    return true;
}

static bool take_lock(struct chunk_store *chunks, struct error *err) {
    if (!file_make_folder(chunks->folder, err)) return false;
    chunks->lock = open(chunks->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (chunks->lock >= 0 && TEMP_FAILURE_RETRY(flock(chunks->lock, LOCK_EX)) == 0) ||
           error_set_errno(err, "cannot lock %s", chunks->folder);
}

/* Unsynced pages may reach the disk in any order, so what an earlier boot left cannot be trusted.
 */
static bool mark_unsynced(struct chunk_store *chunks, struct error *err) {
    struct buffer text = {0};
    bool ok = file_read("/proc/sys/kernel/random/boot_id", &text, err);
    const char *boot = arena_copy(&chunks->arena, buffer_slice(&text)).data;
    buffer_free(&text);
    if (!ok) return false;

    char marked[64] = "";
    if (readlink(chunks->unsynced_mark, marked, sizeof marked - 1) >= 0) {
        if (strcmp(marked, boot) == 0) return true;
        if (!file_remove_tree(chunks->store_folder, err)) return false;
        unlink(chunks->unsynced_mark);
    }
    if (symlink(boot, chunks->unsynced_mark) != 0) {
        return error_set_errno(err, "cannot write to %s", chunks->folder);
    }
    return file_sync_parent(chunks->unsynced_mark, err);
}

/* A damaged store, such as one begun on a full disk, is only work to do again. */
static bool open_store(struct chunk_store *chunks, struct error *err) {
    const char *folder = chunks->store_folder;
    enum store_verdict verdict = store_check(folder, CHUNK_STORE_FORMAT, false, err);
    if (verdict == STORE_FOREIGN || verdict == STORE_UNREADABLE) return false;
    if (verdict == STORE_DAMAGED && !file_remove_tree(folder, err)) return false;
    chunks->store = store_open(folder, CHUNK_STORE_FORMAT, STORE_UNSYNCED, err);
    return chunks->store != NULL;
}

static bool delete_unsealed(struct chunk_store *chunks, struct error *err) {
    struct slice value;
    for (uint64_t output = 0; seek_output(chunks, TABLE_CHUNKS, &output); output++) {
        if (!store_get(chunks->store, store_key_of(TABLE_SEALED, output), &value)) {
            chunk_store_discard(chunks, output);
        }
    }
    return store_commit(chunks->store, err);
}

static void free_chunk_store(struct chunk_store *chunks) {
    store_close(chunks->store);
    chunk_memory_free(&chunks->memory);
    if (chunks->lock >= 0) close(chunks->lock);
    arena_free(&chunks->arena);
    free(chunks);
}

struct chunk_store *chunk_store_open(const char *folder, struct error *err) {
    struct chunk_store *chunks = memory_zeroed(1, sizeof *chunks);
    chunks->lock = -1;
    chunks->folder = arena_copy_text(&chunks->arena, folder);
    chunks->store_folder = arena_format(&chunks->arena, "%s/store", folder);
    chunks->unsynced_mark = arena_format(&chunks->arena, "%s/unsynced", folder);
    if (take_lock(chunks, err) && mark_unsynced(chunks, err) && open_store(chunks, err) &&
        delete_unsealed(chunks, err)) {
        return chunks;
    }
    free_chunk_store(chunks);
    return NULL;
}

static bool put_on_disk(struct chunk_store *chunks, struct chunk_name name, struct slice bytes,
                        struct error *err) {
    store_put(chunks->store, store_key_of_chunk(TABLE_CHUNKS, name), bytes);
    return store_uncommitted_bytes(chunks->store) < COMMIT_BYTES ||
           store_commit(chunks->store, err);
}

static bool seal_on_disk(struct chunk_store *chunks, uint64_t output, struct error *err) {
    store_put(chunks->store, store_key_of(TABLE_SEALED, output), (struct slice){0});
    return store_commit(chunks->store, err);
}

static bool save_memory(struct chunk_store *chunks, struct error *err) {
    LIST_EACH (output, &chunks->memory.outputs) {
        if (!output->is_sealed) continue;
        LIST_EACH (chunk, &output->chunks) {
            if (!put_on_disk(chunks, chunk->name, chunk->bytes, err)) return false;
        }
        if (!seal_on_disk(chunks, output->id, err)) return false;
    }
    return true;
}

/* A failure here costs at most recomputing, so it goes unreported. */
void chunk_store_close(struct chunk_store *chunks, bool keep) {
    struct error err;
    if (!keep) {
        file_remove_tree(chunks->folder, &err);
    } else if (save_memory(chunks, &err) && store_commit(chunks->store, &err) &&
               store_sync(chunks->store, &err)) {
        unlink(chunks->unsynced_mark);
    }
    free_chunk_store(chunks);
}

void chunk_store_allow_memory(struct chunk_store *chunks, size_t limit_bytes) {
    chunks->memory.limit_bytes = limit_bytes;
}

bool chunk_store_put(struct chunk_store *chunks, struct chunk_name name, struct slice bytes,
                     struct error *err) {
    return chunk_memory_put(&chunks->memory, name, bytes) || put_on_disk(chunks, name, bytes, err);
}

bool chunk_store_seal(struct chunk_store *chunks, uint64_t output, struct error *err) {
    struct remembered_output *remembered = chunk_memory_find(&chunks->memory, output);
    if (!remembered) return seal_on_disk(chunks, output, err);
    remembered->is_sealed = store_commit(chunks->store, err);
    return remembered->is_sealed;
}

struct slice chunk_store_get(struct chunk_store *chunks, struct chunk_name name) {
    const struct remembered_chunk *remembered = chunk_memory_seek(&chunks->memory, name);
    if (remembered && chunk_names_equal(remembered->name, name)) return remembered->bytes;
    if (chunks->read_bytes > RELEASE_BYTES) {
        chunks->read_bytes = 0;
        store_release_pages(chunks->store);
    }
    struct slice bytes = {0};
    if (!store_get(chunks->store, store_key_of_chunk(TABLE_CHUNKS, name), &bytes) &&
        chunks->reserve.get) {
        return chunks->reserve.get(chunks->reserve.owner, name);
    }
    chunks->read_bytes += bytes.size;
    return bytes;
}

void chunk_store_set_reserve(struct chunk_store *chunks, struct chunk_reserve reserve) {
    chunks->reserve = reserve;
}

static bool seek_on_disk(struct chunk_store *chunks, struct chunk_name *name) {
    size_t prefix_bytes = store_key_of(TABLE_CHUNKS, name->output).size;
    struct slice key, value;
    uint32_t numbers[3];
    if (!store_seek(chunks->store, store_key_of_chunk(TABLE_CHUNKS, *name), prefix_bytes, &key,
                    &value))
        return false;
    memcpy(numbers, key.data + prefix_bytes, sizeof numbers);
    *name = (struct chunk_name){name->output, be32toh(numbers[0]), be32toh(numbers[1]),
                                be32toh(numbers[2])};
    return true;
}

bool chunk_store_seek(struct chunk_store *chunks, struct chunk_name *name) {
    const struct remembered_chunk *remembered = chunk_memory_seek(&chunks->memory, *name);
    bool is_on_disk = seek_on_disk(chunks, name);
    if (remembered && (!is_on_disk || chunk_names_compare(remembered->name, *name) < 0)) {
        *name = remembered->name;
    }
    return is_on_disk || remembered;
}

void chunk_store_drop_run(struct chunk_store *chunks, uint64_t output, uint32_t run) {
    chunk_memory_drop_run(&chunks->memory, output, run);
    struct store_key prefix =
        store_key_of_chunk(TABLE_CHUNKS, (struct chunk_name){output, run, 0, 0});
    prefix.size -= 2 * sizeof(uint32_t); /* Any partition and index. */
    store_delete(chunks->store, prefix);
}

void chunk_store_discard(struct chunk_store *chunks, uint64_t output) {
    chunk_memory_discard(&chunks->memory, output);
    store_delete(chunks->store, store_key_of(TABLE_SEALED, output));
    store_delete(chunks->store, store_key_of(TABLE_CHUNKS, output));
}

void chunk_store_list(struct chunk_store *chunks, struct arena *arena,
                      struct number_list *outputs) {
    for (uint64_t output = 0; seek_output(chunks, TABLE_SEALED, &output); output++) {
        LIST_PUSH_IN(arena, outputs, output);
    }
    LIST_EACH (output, &chunks->memory.outputs) {
        if (output->is_sealed) LIST_PUSH_IN(arena, outputs, output->id);
    }
}
