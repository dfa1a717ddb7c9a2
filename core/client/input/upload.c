#include "core/client/input/upload.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "core/client/console.h"
#include "storage/input/opened.h"
#include "storage/side/store.h"

#include <inttypes.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    SETTLE_BYTES = 64 << 20, /* A full disk at the master shows after this much at most. */
    PROGRESS_SPACING_MS = 200,
};

struct upload {
    struct upload_name name;
    struct input_file file; /* As this machine has it. */
    bool may_be_seen;       /* A file of the master's at the same path may stand in. */
    const char **placed;    /* Unless NULL, gets its path at the master. */
    bool must_go;
};
DEFINE_LIST(upload_list, struct upload);

struct sending {
    struct session *session;
    uint64_t total_bytes, sent_bytes, settled_bytes;
    uint64_t shown_ms;
    bool shows_progress;
    struct buffer piece;
};

static void show_progress(struct sending *sending) {
    uint64_t now_ms = clock_steady_ms();
    size_t width = console_width();
    if (!width || sending->session->wants_json || now_ms - sending->shown_ms < PROGRESS_SPACING_MS)
        return;
    struct buffer line = {0};
    buffer_format(&line, "uploading %s of %s", text_bytes(sending->sent_bytes).text,
                  text_bytes(sending->total_bytes).text);
    console_redraw(slice_at_most(buffer_slice(&line), width - 1));
    buffer_free(&line);
    sending->shown_ms = now_ms;
    sending->shows_progress = true;
}

static bool settle(struct sending *sending) {
    sending->settled_bytes = sending->sent_bytes;
    return session_consult(sending->session, MESSAGE_SETTLE_UPLOADS, NULL, &(struct notice){0});
}

static bool send_pieces(struct sending *sending, const struct upload *upload,
                        struct opened *opened) {
    struct session *session = sending->session;
    struct upload_piece piece = {.name = upload->name, .modified_ns = upload->file.modified_ns};
    for (uint64_t offset = 0; !piece.is_last; offset += piece.bytes.size) {
        size_t count = MIN(upload->file.size - offset, FILE_PIECE_BYTES);
        sending->piece.size = 0;
        if (interrupt_is_requested()) return error_set(&session->err, "interrupted");
        if (count && !opened_read_verified(opened, offset, count, &sending->piece, &session->err)) {
            return error_set(&session->err,
                             "%s changed or became unreadable during its upload; try again",
                             upload->file.name);
        }
        piece.bytes = buffer_slice(&sending->piece);
        piece.is_last = offset + count == upload->file.size;
        if (!venue_upload(&session->venue, &piece, &session->err)) return session_fail(session);
        sending->sent_bytes += count;
        show_progress(sending);
        if (sending->sent_bytes - sending->settled_bytes >= SETTLE_BYTES && !settle(sending))
            return false;
    }
    return true;
}

static bool send_uploads(struct session *session, const struct upload_list *uploads) {
    struct sending sending = {.session = session, .shown_ms = clock_steady_ms()};
    LIST_EACH (upload, uploads) sending.total_bytes += upload->must_go ? upload->file.size : 0;
    bool ok = true;
    LIST_EACH (upload, uploads) {
        if (!ok || !upload->must_go) continue;
        struct opened opened = {0};
        ok = opened_open(&opened, &upload->file, &session->err) &&
             send_pieces(&sending, upload, &opened);
        opened_close(&opened);
    }
    ok = ok && settle(&sending);
    if (sending.shows_progress) console_redraw((struct slice){0});
    buffer_free(&sending.piece);
    return ok;
}

static bool is_seen(const struct upload *upload, const struct holding *holding,
                    struct arena *arena) {
    const char *digest;
    struct error ignored; /* The upload meets it again. */
    if (!holding->is_seen || !*holding->digest) return holding->is_seen;
    return side_digest(upload->file.path, arena, &digest, &ignored) &&
           strcmp(digest, holding->digest) == 0;
}

static bool place_at_master(struct session *session, struct upload_list *uploads) {
    struct arena *arena = &session->arena;
    struct offers offers = {0};
    struct holdings found;
    if (uploads->count == 0) return true;
    LIST_EACH (upload, uploads) {
        struct offer offer = {.name = upload->name};
        if (upload->may_be_seen) offer.file = upload->file;
        LIST_PUSH_IN(arena, &offers.offers, offer);
    }
    if (!session_consult(session, MESSAGE_OFFER_FILES, &offers, &found)) return false;
    if (found.holdings.count != uploads->count)
        return error_set(&session->err, "the master has not answered for every file");
    LIST_EACH (upload, uploads) {
        const struct holding *holding = &found.holdings.items[upload - uploads->items];
        bool stays = is_seen(upload, holding, arena);
        upload->must_go = !stays && !holding->is_uploaded;
        if (upload->placed) *upload->placed = stays ? upload->file.path : holding->upload_path;
    }
    return send_uploads(session, uploads);
}

static const char *key_of(const struct input_file *file, struct arena *arena) {
    const char *facts = arena_format(arena, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %s", file->size,
                                     file->modified_ns, file->fingerprint, file->path);
    XXH128_hash_t hash = XXH3_128bits(facts, strlen(facts));
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

bool upload_inputs(struct session *session, const char *spool_folder,
                   struct input_file_list *files) {
    struct arena *arena = &session->arena;
    struct upload_list uploads = {0};
    LIST_EACH (file, files) {
        if (*file->path || !*file->origin) continue;
        struct upload upload = {.file = *file, .placed = &file->path};
        upload.file.path = file->origin;
        upload.name.key = key_of(&upload.file, arena);
        upload.may_be_seen = !spool_folder || !file_lies_within(file->origin, spool_folder);
        if (!upload.may_be_seen) file->origin = "";
        LIST_PUSH_IN(arena, &uploads, upload);
    }
    return place_at_master(session, &uploads);
}

void upload_mark_corrected(struct input_file_list *files) {
    LIST_EACH (file, files) {
        struct input_file original = *file;
        struct opened opened;
        enum opened_state state;
        struct error ignored; /* The master's copy stands in for a file that has gone. */
        original.path = file->origin;
        if (!*file->origin || !opened_open(&opened, &original, &ignored)) continue;
        if (opened_compare(&opened, &state, &ignored) && state != OPENED_INTACT &&
            opened_measure(&opened, file, &ignored)) {
            file->path = "";
        }
        opened_close(&opened);
    }
}

static bool add_side_files(struct session *session, const struct side_file_list *files,
                           const char *folder, struct upload_list *uploads) {
    LIST_EACH (file, files) {
        struct upload upload = {
            .name = {true, file->digest},
            .file = {.name = file->name,
                     .path = arena_format(&session->arena, "%s/%s", folder, file->digest)},
        };
        struct opened opened = {0};
        bool ok = opened_open(&opened, &upload.file, &session->err) &&
                  opened_measure(&opened, &upload.file, &session->err);
        opened_close(&opened);
        if (!ok) return false;
        bool is_listed = false;
        LIST_EACH (other, uploads) is_listed |= strcmp(other->name.key, file->digest) == 0;
        if (!is_listed) LIST_PUSH_IN(&session->arena, uploads, upload);
    }
    return true;
}

bool upload_side_files(struct session *session, const struct version *version,
                       const char *side_folder) {
    struct upload_list uploads = {0};
    return add_side_files(session, &version->side_files, side_folder, &uploads) &&
           add_side_files(session, &version->c_modules, side_folder, &uploads) &&
           place_at_master(session, &uploads);
}
