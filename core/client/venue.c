#include "core/client/venue.h"

#include "core/base/memory.h"
#include "core/base/shell.h"
#include "core/client/home.h"
#include "core/client/reception/reception.h"
#include "core/net/address.h"
#include "core/net/cluster_secret.h"

/* An answer may take as long as reading the input does, but what is sent is taken at once. */
enum { UPLOAD_PATIENCE_MS = 120000 };

static bool read_master(const char *text, const char *source, struct endpoint *endpoint,
                        struct error *err) {
    struct address address;
    if (!address_parse(text, &address, err)) return error_prefix(err, "%s", source);
    *endpoint = address_endpoint(&address);
    return !*address.run ||
           error_set(err, "%s takes only HOST:PORT; name the run with --run", source);
}

bool venue_choose(struct venue *venue, const char *master, const char *secret_file,
                  struct error *err) {
    if (venue->is_chosen && !master) return true;
    const char *text = master ?: getenv("DARN_MASTER");
    struct endpoint endpoint = {""};
    if (text && *text && !read_master(text, master ? "--master" : "DARN_MASTER", &endpoint, err))
        return false;
    if (venue->is_chosen) {
        return strcmp(endpoint.text, venue->master ?: "") == 0 ||
               error_set(err, "this prompt is for the runs of %s; leave it to reach others",
                         venue->master ?: "this machine");
    }
    if (secret_file && !*endpoint.text)
        return error_set(err, "--secret-file is for reaching a cluster; add --master HOST:PORT");
    venue->is_chosen = true;
    if (secret_file) venue->secret_file = memory_copy_text(secret_file);
    if (*endpoint.text) venue->master = memory_copy_text(endpoint.text);
    return !venue->master || cluster_secret_load(secret_file, home_name(), err);
}

void venue_hang_up(struct venue *venue) {
    channel_close(venue->reception);
    venue->reception = NULL;
}

void venue_free(struct venue *venue) {
    venue_hang_up(venue);
    free(venue->master);
    free(venue->secret_file);
    *venue = (struct venue){0};
}

const char *venue_options(const struct venue *venue, struct arena *arena) {
    if (!venue->master) return "";
    const char *options = arena_format(arena, " --master %s", shell_word(venue->master, arena));
    if (!venue->secret_file) return options;
    return arena_format(arena, "%s --secret-file %s", options,
                        shell_word(venue->secret_file, arena));
}

/* The reception does not know how it was reached, so its hint lacks that. */
static bool pass_on_refusal(const struct venue *venue, const char *text, struct arena *arena,
                            struct error *err) {
    const char *hint = strstr(text, "'darn "), *end = hint ? strchr(hint + 1, '\'') : NULL;
    if (!end) return error_set(err, "%s", text);
    return error_set(err, "%.*s%s%s", (int)(end - text), text, venue_options(venue, arena), end);
}

static bool lose_reception(struct venue *venue, struct error *err) {
    venue_hang_up(venue);
    return error_prefix(err, "lost the master at %s", venue->master);
}

static bool exchange(struct venue *venue, enum message_kind kind, const void *request,
                     struct frame *reply, struct error *err) {
    bool absent;
    if (!venue->reception) venue->reception = channel_connect(venue->master, &absent, err);
    if (!venue->reception) return false;
    return (channel_send(venue->reception, kind, request, err) &&
            channel_receive(venue->reception, reply, err)) ||
           lose_reception(venue, err);
}

bool venue_ask(struct venue *venue, enum message_kind kind, const void *request,
               struct arena *arena, void *reply, bool *has_failed, struct error *err) {
    if (!venue->master) return reception_answer(kind, request, arena, reply, has_failed, err);
    struct frame frame;
    struct notice notice;
    if (!exchange(venue, kind, request, &frame, err)) {
        *has_failed = true;
        return false;
    }
    if (frame.kind == reception_reply_kind(kind)) return message_decode(&frame, arena, reply, err);
    *has_failed |= frame.kind != MESSAGE_REFUSED;
    if (frame.kind != MESSAGE_REFUSED && frame.kind != MESSAGE_BROKEN)
        return error_set(err, "the master answered with %s", message_name(frame.kind));
    return message_decode(&frame, arena, &notice, err) &&
           pass_on_refusal(venue, notice.text, arena, err);
}

bool venue_upload(struct venue *venue, const struct upload_piece *piece, struct error *err) {
    channel_set_patience(venue->reception, UPLOAD_PATIENCE_MS);
    if (!channel_send(venue->reception, MESSAGE_UPLOAD, piece, err))
        return lose_reception(venue, err);
    channel_set_patience(venue->reception, 0);
    return true;
}
