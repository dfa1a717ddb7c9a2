#include "core/node/master/master.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/node/master/private.h"
#include "storage/fs/filesystem.h"
#include "storage/stores/run_folder.h"
#include "storage/stores/spares.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    FIRST_CLIENT_MS = 10000,
    DETACHED_IDLE_MS = 600000, /* A held run is often repaired soon, by a node that remembers it. */
    DRAIN_MS = 3000,           /* For open attempts to report, so that their work is kept. */
    COMMIT_SPACING_MS = 50,    /* A killed master loses what was finished within this time. */
    ALARM_PATIENCE_MS = 60000,
};

void master_break(struct master *master, const struct error *err) {
    if (master->breakage) return;
    master->breakage = arena_copy_text(&master->arena, err->message);
    log_note("cannot go on: %s", err->message);
}

static void wake(uv_timer_t *timer) {
    (void)timer;
}

void master_wake_by(struct master *master, uint64_t deadline_ms) {
    if (!master->wake_ms || deadline_ms < master->wake_ms) master->wake_ms = deadline_ms;
}

/* True until `deadline_ms`, at which the master settles again. */
static bool is_before(struct master *master, uint64_t deadline_ms) {
    if (clock_steady_ms() >= deadline_ms) return false;
    master_wake_by(master, deadline_ms);
    return true;
}

static void update_summary(struct master *master) {
    const char *state = course_state(master);
    if (master->summary_state && strcmp(state, master->summary_state) == 0) return;
    struct run_status status = status_of_run(master, &master->scratch);
    struct error err;
    if (!run_folder_write_summary(master->folder, &status, &err)) log_note("%s", err.message);
    /* A run is also in that state for a moment between a repair and the request to follow it. */
    if (strcmp(state, STATE_INTERRUPTED) != 0) log_note("the run is %s", state);
    chronicle_state(master, state);
    master->summary_state = state;
}

static bool is_needed(struct master *master) {
    if (leases_need_master(master) || clients_any_stays(master)) return true;
    if (master->breakage) return is_before(master, master->stays_until_ms);
    if (master->keeping.evacuations > 0) return true;
    if (master->is_detached && (course_is_over(master) || *master->standing.failure)) return false;
    if (master->is_detached && strcmp(course_state(master), STATE_RUNNING) == 0) {
        master->stays_until_ms = 0;
        return true;
    }
    if (master->is_detached && !master->stays_until_ms) {
        master->stays_until_ms = clock_steady_ms() + DETACHED_IDLE_MS;
    }
    return is_before(master, master->stays_until_ms);
}

static bool has_drained(struct master *master) {
    uint64_t since_ms = master->unneeded_since_ms;
    if (!TAILQ_EMPTY(&master->alarms) && is_before(master, since_ms + ALARM_PATIENCE_MS)) {
        return false;
    }
    return master->breakage || sched_open_attempt_count(master->sched) == 0 ||
           !is_before(master, since_ms + DRAIN_MS);
}

static void interrupt_work(struct master *master) {
    if (master->wants_crew && strcmp(course_state(master), STATE_INTERRUPTED) == 0) {
        log_note("the run is " STATE_INTERRUPTED);
    }
    work_stop_all(master, STOP_INTERRUPTING);
}

static void consider_closing(struct master *master) {
    bool needed = is_needed(master);
    clients_bid_farewell(master, needed);
    if (needed) {
        master->unneeded_since_ms = 0;
        return;
    }
    if (!master->unneeded_since_ms) {
        master->unneeded_since_ms = clock_steady_ms();
        if (!master->breakage) interrupt_work(master);
    }
    if (!has_drained(master)) return;
    master->is_closing = true;
    listener_close(master->listener);
    door_close(master);
    unlink(master_path(master, RUN_FOLDER_SOCKET));
    alarm_kill_all(master);
}

/* Workers remove their own folders, but not every worker of the run need have been started. */
static void remove_leftovers(struct master *master) {
    struct error err;
    if (master->has_published) spares_remove_others(master->folder);
    if (!course_needs_partitions(master)) {
        if (master->standing.published) spares_set_aside(master->folder);
        file_remove_tree(master_path(master, RUN_FOLDER_WORKERS), &err);
        keeping_remove(master);
    }
    const char *draft = assignment_output(master).draft;
    if (!filesystem_is_remote(draft)) file_remove_tree(draft, &err);
}

static void close_handles(struct master *master) {
    if (!master->breakage && course_is_over(master)) remove_leftovers(master);
    clients_close(master);
    queries_close(master);
    pool_close(master);
    uv_close((uv_handle_t *)&master->settler, NULL);
    uv_close((uv_handle_t *)&master->timer, NULL);
}

/* Waiting for the disk after each report would bound the rate of tasks. */
static bool may_put_off_commit(struct master *master, uint64_t now_ms) {
    const char *state = course_state(master);
    return store_uncommitted_bytes(master->store) > 0 && master->is_working &&
           sched_open_attempt_count(master->sched) > 0 && master->summary_state &&
           strcmp(state, master->summary_state) == 0 && !clients_any_is_due(master, now_ms) &&
           is_before(master, master->committed_ms + COMMIT_SPACING_MS);
}

static void commit(struct master *master) {
    bool has_changes = store_uncommitted_bytes(master->store) > 0;
    ledger_commit(master);
    if (has_changes) master->committed_ms = clock_steady_ms();
    if (!master->breakage) crew_send_discards(master);
}

static void settle(uv_prepare_t *settler) {
    struct master *master = settler->data;
    master->wake_ms = 0;
    if (!master->breakage) course_advance(master);
    if (!master->breakage) stragglers_advance(master);
    if (!master->breakage && !master->is_closing) {
        keeping_advance(master);
        hauls_advance(master);
    }
    uint64_t now_ms = clock_steady_ms();
    if (!master->breakage && !may_put_off_commit(master, now_ms)) commit(master);
    if (!master->breakage) {
        supply_advance(master);
        inquiry_advance(master);
    }
    leases_advance(master);
    crew_reconcile(master);
    if (!master->breakage) update_summary(master);
    clients_answer_waiting(master, now_ms);
    if (!master->is_closing) consider_closing(master);
    if (master->is_closing) crew_reconcile(master);
    if (master->is_closing) leases_advance(master);
    pool_update(master);
    /* While there is a home worker, it sees to this in its own time. */
    if (!master->home_worker) recorder_flush(master->chronicle.recorder);

    now_ms = clock_steady_ms();
    if (master->is_closing && porters_dismiss(master) && crew_has_gone(master) &&
        leases_are_settled(master)) {
        close_handles(master);
    } else if (master->wake_ms) {
        uv_update_time(&master->loop);
        uv_timer_start(&master->timer, wake,
                       master->wake_ms > now_ms ? master->wake_ms - now_ms : 0, 0);
    }
    arena_reset(&master->scratch);
}

int master_main(const char *folder, int lock, int listener) {
    fcntl(lock, F_SETFD, FD_CLOEXEC);
    fcntl(listener, F_SETFD, FD_CLOEXEC);
    struct master master = {.folder = folder,
                            .stays_until_ms = clock_steady_ms() + FIRST_CLIENT_MS};
    TAILQ_INIT(&master.clients);
    TAILQ_INIT(&master.alarms);
    log_open(master_path(&master, RUN_FOLDER_LOG), &master.secrets);
    chronicle_open(&master);
    spares_take_back(folder);
    uv_loop_init(&master.loop);
    uv_timer_init(&master.loop, &master.timer);
    uv_prepare_init(&master.loop, &master.settler);
    master.settler.data = &master;
    uv_prepare_start(&master.settler, settle);
    master.listener = listener_adopt(&master.loop, listener, clients_accept, &master);

    struct error err;
    if (!ledger_load(&master, &err)) master_break(&master, &err);
    leases_open(&master);
    uv_run(&master.loop, UV_RUN_DEFAULT);

    uv_loop_close(&master.loop);
    chronicle_close(&master);
    leases_free(&master);
    crew_free(&master);
    ledger_free(&master);
    arena_free(&master.scratch);
    arena_free(&master.arena);
    return master.breakage ? 1 : 0;
}
