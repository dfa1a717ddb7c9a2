/* Serves files to processes that lack this machine's disk. The reading is done on libuv's threads,
 * and a client has one piece under way at a time, which bounds the memory. */
#include "core/node/master/private.h"
#include "storage/fs/filesystem.h"

#include <sys/param.h>
#include <xxhash.h>

struct piece_work {
    uv_work_t work;
    struct client *client; /* NULL once it has left. No other thread looks at it. */
    struct piece_request request;
    struct arena arena;
    struct buffer bytes;
    struct file_piece piece;
    bool has_failed;
    struct error err;
};

static bool list_names(struct piece_work *self) {
    struct file_entry_list entries;
    if (!filesystem_list(self->request.path, NULL, &self->arena, &entries, &self->err))
        return false;
    LIST_EACH (entry, &entries) LIST_PUSH_IN(&self->arena, &self->piece.names, entry->name);
    return true;
}

static bool read_bytes(struct piece_work *self, struct file_facts *facts) {
    const struct piece_request *request = &self->request;
    struct file_range range = {
        request->path, request->offset, MIN(request->count, FILE_PIECE_BYTES), &self->bytes, {0}};
    if (!filesystem_read(&range, 1, &self->err)) return false;
    *facts = range.facts;
    self->piece.is_as_guessed =
        request->has_guess && XXH3_64bits(self->bytes.data, self->bytes.size) == request->guess;
    if (!self->piece.is_as_guessed) self->piece.bytes = buffer_slice(&self->bytes);
    return true;
}

static void read_piece(uv_work_t *work) {
    struct piece_work *self = work->data;
    struct file_facts facts;
    self->has_failed =
        !filesystem_describe(self->request.path, &facts, &self->err) ||
        (facts.kind == FILE_FOLDER && !list_names(self)) ||
        (facts.kind == FILE_REGULAR && self->request.count > 0 && !read_bytes(self, &facts));
    self->piece.kind = facts.kind;
    self->piece.size = facts.size;
    self->piece.modified_ns = facts.modified_ns;
}

static void send_piece(uv_work_t *work, int status) {
    (void)status;
    struct piece_work *self = work->data;
    struct client *client = self->client;
    if (client) client->piece_work = NULL;
    if (client && self->has_failed) {
        link_send(client->link, MESSAGE_REFUSED, &(struct notice){self->err.message});
    } else if (client) {
        link_send(client->link, MESSAGE_PIECE, &self->piece);
    }
    buffer_free(&self->bytes);
    arena_free(&self->arena);
    free(self);
}

bool pieces_serve(struct client *client, const void *message, struct error *err) {
    const struct piece_request *request = message;
    if (client->piece_work) return error_set(err, "ask for one piece at a time");
    client->is_courier = true;
    struct piece_work *self = client->piece_work = memory_zeroed(1, sizeof *self);
    self->work.data = self;
    self->client = client;
    self->request = *request;
    self->request.path = arena_copy_text(
        &self->arena,
        *request->path == '/' ? request->path : master_path(client->master, request->path));
    uv_queue_work(&client->master->loop, &self->work, read_piece, send_piece);
    return true;
}

void pieces_forget(struct client *client) {
    if (client->piece_work) client->piece_work->client = NULL;
}
