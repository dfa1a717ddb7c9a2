#include "core/base/clock.h"
#include "core/node/master/private.h"
#include "storage/fs/filesystem.h"
#include "storage/parcel/layout.h"
#include "storage/parcel/reader.h"
#include "storage/parcel/shared_folder.h"
#include "storage/stores/run_folder.h"

#include <errno.h>
#include <unistd.h>

enum { READER_BYTES = 32 << 20, SWEEP_SPACING_MS = 1000, UNSEEN_LIMIT = 3 };

void keeping_open(struct master *master) {
    struct keeping *keeping = &master->keeping;
    const char *shared = shared_folder_of(&master->run, &master->arena);
    keeping->is_shared = shared != NULL;
    keeping->folder = shared ?: arena_format(&master->arena, "%s/" RUN_FOLDER_KEPT, master->folder);
    keeping->reader = parcel_reader_open(keeping->folder, READER_BYTES);
}

void keeping_free(struct master *master) {
    parcel_reader_close(master->keeping.reader);
    LIST_FREE(&master->keeping.hauled);
}

static bool is_kept(const struct master *master, uint64_t id) {
    const struct output *output = sched_output(master->sched, id);
    return output && output->is_kept;
}

uint32_t keeping_holder(const struct master *master, uint64_t output, uint32_t holder) {
    return holder == DEPOT_SHARED || is_kept(master, output) ? HOME_WORKER : holder;
}

struct slice keeping_get_chunk(struct master *master, struct chunk_name name) {
    struct slice bytes = {0};
    struct error err;
    if (is_kept(master, name.output) &&
        !parcel_reader_get(master->keeping.reader, name, &bytes, &err)) {
        log_note("%s", err.message);
    }
    return bytes;
}

bool keeping_brief(struct master *master, struct assignment *assignment, struct error *err) {
    struct keeping *keeping = &master->keeping;
    if (!keeping->is_shared) return true;
    assignment->shared_folder = keeping->folder;
    keeping->is_noted = keeping->is_noted || shared_folder_note(master->folder, &master->run, err);
    return keeping->is_noted;
}

/* A folder that each host has for itself would lose every output, again and again. */
void keeping_weigh(struct member *member, struct report *report) {
    struct master *master = member->master;
    struct keeping *keeping = &master->keeping;
    if (!report->is_kept || !keeping->is_shared || filesystem_is_remote(keeping->folder)) return;
    const char *head = parcel_url(keeping->folder, report->attempt, 0, &master->scratch);
    if (access(head, F_OK) == 0) return;
    const char *reason = strerror(errno);
    *report = (struct report){
        .attempt = report->attempt,
        .outcome = ++keeping->unseen_parcels < UNSEEN_LIMIT ? ATTEMPT_ABANDONED : ATTEMPT_BLOCKED,
        .obstacle = arena_format(&master->scratch,
                                 "the master cannot see what was written to %s: %s\n"
                                 "--partitions-in needs a folder that all hosts share, as one user",
                                 master->run.settings.partition_url, reason),
    };
}

/* One parcel that is missing suggests others, and a sweep finds them all at once. */
void keeping_review(struct master *master, const struct report *report) {
    if ((report->is_kept && !is_kept(master, report->attempt)) ||
        (report->missing && is_kept(master, report->starved_output))) {
        master->keeping.is_untidy = true;
    }
}

static void on_swept(void *owner, const struct porter_report *report) {
    struct master *master = owner;
    master->keeping.is_sweeping = false;
    master->keeping.next_sweep_ms = clock_steady_ms() + SWEEP_SPACING_MS;
    if (*report->obstacle) log_note("cannot remove old partitions: %s", report->obstacle);
    LIST_EACH (output, &report->lost) {
        work_step(master, (struct sched_input){SCHED_OUTPUT_MISSING, .output = *output});
    }
}

static struct sweep_order plan_sweep(struct master *master) {
    struct arena *scratch = &master->scratch;
    struct sweep_order order = {.folder = master->keeping.folder,
                                .settings = settings_to_send(master),
                                .first_unknown = sched_next_attempt(master->sched)};
    sched_list_outputs(master->sched, scratch, &order.spared);
    LIST_EACH (output, &order.spared) {
        if (is_kept(master, *output)) LIST_PUSH_IN(scratch, &order.expected, *output);
    }
    LIST_EACH (member, &master->crew) {
        const struct attempt *attempt = member_attempt(*member);
        if (attempt) LIST_PUSH_IN(scratch, &order.spared, attempt->id);
    }
    return order;
}

void keeping_advance(struct master *master) {
    struct keeping *keeping = &master->keeping;
    if (!keeping->is_untidy || keeping->is_sweeping) return;
    if (clock_steady_ms() < keeping->next_sweep_ms) {
        master_wake_by(master, keeping->next_sweep_ms);
        return;
    }
    struct porter *porter = porters_find_idle(master);
    if (!porter) return;
    ledger_commit(master);
    if (master->breakage) return;
    struct sweep_order order = plan_sweep(master);
    struct error err;
    keeping->is_untidy = false;
    keeping->is_sweeping = true;
    if (!porter_order(master, porter, MESSAGE_SWEEP, &order, on_swept, master, &err)) {
        on_swept(master, &(struct porter_report){.obstacle = err.message});
    }
}

void keeping_remove(struct master *master) {
    struct error err;
    if (!shared_folder_remove(master->folder, &err)) {
        log_note("%s; darn clean tries again", err.message);
    }
}
