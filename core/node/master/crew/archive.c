#include "core/base/clock.h"
#include "core/node/master/private.h"
#include "core/node/telemetry/transfer.h"

#include <unistd.h>

/* Traces are not worth keeping a run, or a cluster's node, waiting on a guest that is frozen. */
enum { PATIENCE_MS = 2000 };

static struct telemetry_place place_of(const struct member *member) {
    return telemetry_place_in(member->master->folder, member->name, &member->master->scratch);
}

bool archive_collect(struct member *member, uint64_t now_ms) {
    struct archiving *archiving = &member->guest.archiving;
    if (!member->has_joined || member->master->breakage) return true;
    if (!archiving->deadline_ms) {
        link_send(member->link, MESSAGE_GET_TRACES, NULL);
        *archiving = (struct archiving){.deadline_ms = now_ms + PATIENCE_MS};
    }
    return archiving->is_complete || now_ms >= archiving->deadline_ms;
}

void archive_take(struct member *member, const struct traces *traces) {
    struct archiving *archiving = &member->guest.archiving;
    struct telemetry_place place = place_of(member);
    struct error err;
    struct telemetry_writer *store = telemetry_writer_open(&place, &err);
    if (!store || !transfer_take(store, traces, &err)) log_note("%s", err.message);
    telemetry_writer_close(store);
    if (!archiving->deadline_ms) return;
    *archiving = (struct archiving){clock_steady_ms() + PATIENCE_MS, traces->is_last};
    if (traces->is_last) guests_review_soon(member->master);
}

void archive_return(struct member *member) {
    struct telemetry_place place = place_of(member);
    struct error ignored;
    if (access(place.folder, F_OK) != 0) return;
    struct telemetry_writer *store = telemetry_writer_open(&place, &ignored);
    transfer_send(store, member->link);
    telemetry_writer_close(store);
}
