#include "core/task/executor.h"

#include "core/base/isolation.h"
#include "core/task/attempt.h"
#include "core/task/commit.h"
#include "core/task/depots/meter.h"
#include "core/task/depots/remote_depot.h"
#include "core/task/depots/shared_depot.h"
#include "core/task/far/station.h"
#include "core/task/handover.h"
#include "core/task/load/load.h"
#include "core/task/output.h"
#include "lua/observe/observer.h"
#include "storage/http/gate.h"
#include "storage/postgres/pool.h"

#include "core/task/far/outpost.h"
#include "storage/fs/access.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* A signal handler has no other way to find it. */
static struct workbench bench;
static struct shared_depot shared;
static struct meter meter;

static void on_interrupt(int signal) {
    (void)signal;
    struct host *host = bench.host;
    if (host && bench.cursor->activity == bench.cursor->interrupt_target) {
        host_interrupt(host, bench.cursor->interrupt_reason);
    }
}

static void on_peek(int signal) {
    (void)signal;
    struct host *host = bench.host;
    if (host) host_peek(host);
}

/* An interrupt can arrive just after its record has ended, and must not fail the next one's read.
 */
static void handle_signals(void) {
    struct sigaction interrupt = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(INTERRUPT_SIGNAL, &interrupt, NULL);
    struct sigaction peek = {.sa_handler = on_peek, .sa_flags = SA_RESTART};
    sigaction(PEEK_SIGNAL, &peek, NULL);
    isolation_end_with_parent();
}

static bool ask_for_permit(struct http_gate *gate, struct permit *permit) {
    (void)gate;
    struct arena arena = {0};
    struct frame frame;
    struct error err;
    bool ok = channel_send(bench.worker, MESSAGE_GET_PERMIT, NULL, &err) &&
              channel_receive(bench.worker, &frame, &err) && frame.kind == MESSAGE_PERMIT &&
              message_decode(&frame, &arena, permit, &err);
    arena_free(&arena);
    return ok;
}

static void carry_out(struct remote_depot *remote, struct assignment *assignment,
                      struct arena *arena, struct report *report) {
    struct error err;
    access_use(&assignment->settings);
    remote_depot_start(remote, assignment);
    shared_depot_start(&shared, assignment);
    if (!phase_runs_job(assignment->phase)) collector_release(bench.collector);
    if (!station_enter(&assignment->version, &assignment->settings, assignment->node, arena,
                       &err)) {
        report->outcome = ATTEMPT_BLOCKED;
        report->obstacle = arena_copy_text(arena, err.message);
    } else if (phase_kind(assignment->phase) == PHASE_LOAD) {
        load_run(&bench, assignment, arena, report);
    } else if (phase_kind(assignment->phase) == PHASE_HANDOVER) {
        handover_write(&bench, assignment, arena, report);
    } else if (phase_kind(assignment->phase) == PHASE_OUTPUT) {
        output_write(&bench, assignment, arena, report);
    } else if (assignment->settles) {
        commit_settle(&bench, assignment, arena, report);
    } else {
        outpost_route(&assignment->files, arena);
        commit_begin_stretch(&bench, assignment);
        attempt_run(&bench, assignment, arena, report);
    }
    if (remote->starved_output) {
        *report = (struct report){.outcome = ATTEMPT_STARVED,
                                  .starved_output = remote->starved_output,
                                  .missing = remote->missing,
                                  .obstacle = remote->starvation.message};
    }
    shared_depot_review(&shared, report);
    if (bench.pool->terms.run) commit_end_stretch(&bench, assignment, arena, report);
    shared_depot_keep(&shared, assignment, bench.worker, report);
    report->attempt = assignment->attempt;
}

static bool serve_one(struct channel *channel, struct remote_depot *remote, struct arena *arena,
                      struct error *err) {
    struct frame frame;
    struct assignment assignment;
    struct report report = {0};
    if (!channel_receive(channel, &frame, err) || frame.kind != MESSAGE_ASSIGN ||
        !message_decode(&frame, arena, &assignment, err)) {
        return false;
    }
    meter_start(&meter, &assignment, arena);
    carry_out(remote, &assignment, arena, &report);
    fflush(stdout);
    meter_finish(&meter, channel);
    return channel_send(channel, MESSAGE_REPORT, &report, err);
}

int executor_main(int channel_descriptor, int cursor_descriptor) {
    bench.cursor =
        mmap(NULL, sizeof *bench.cursor, PROT_READ | PROT_WRITE, MAP_SHARED, cursor_descriptor, 0);
    if (bench.cursor == MAP_FAILED) {
        perror("darn: an executor can be started only by a worker");
        return 2;
    }
    close(cursor_descriptor);
    fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC);
    /* What a record wrote before it crashed is the best clue that it leaves. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    handle_signals();

    struct channel *channel = channel_adopt(channel_descriptor);
    struct remote_depot remote;
    remote_depot_init(&remote, channel, bench.cursor);
    bench.worker = channel;
    shared_depot_init(&shared, &remote.depot, bench.cursor);
    meter_init(&meter, &shared.depot);
    bench.depot = &meter.depot;
    bench.spans = &meter.measures.spans;
    bench.collector = collector_create();
    static struct pool pool;
    bench.pool = &pool;
    static struct http_gate gate = {ask_for_permit};
    http_gate_install(&gate);
    struct arena arena = {0};
    struct error err;
    while (serve_one(channel, &remote, &arena, &err)) arena_free(&arena);

    arena_free(&arena);
    outpost_close();
    pool_free(&pool);
    collector_free(bench.collector);
    shared_depot_free(&shared);
    remote_depot_free(&remote);
    channel_close(channel);
    return 0;
}
