#include "core/launch/attach.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/launch/cluster_request.h"
#include "core/launch/process.h"
#include "core/net/cluster_secret.h"
#include "core/net/socket.h"

#include <errno.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A master that is leaving holds the lock while its workers sync their partitions. */
    LOCK_PATIENCE_MS = 300000,
    START_LIMIT = 3,
    RETRY_MS = 2,
    AFAR_PATIENCE_MS = 10000,
    TURN_RETRY_MS = 200,
};

static int listen_in(const char *folder, struct error *err) {
    char *address = memory_format("%s/" RUN_FOLDER_SOCKET, folder);
    int listener = socket_listen(address, err);
    free(address);
    return listener;
}

/* Listening before the master starts lets the client connect without waiting for it. The master
 * gets none of the client's streams, so that a pipe from a detached run ends with the command. */
static bool spawn_master(const char *folder, int lock, pid_t *child, struct error *err) {
    int listener = listen_in(folder, err);
    if (listener < 0) return false;
    const int descriptors[] = {
        [STDIN_FILENO] = PROCESS_NO_STREAM,      [STDOUT_FILENO] = PROCESS_NO_STREAM,
        [STDERR_FILENO] = PROCESS_NO_STREAM,     [MASTER_LOCK_DESCRIPTOR] = lock,
        [MASTER_LISTENER_DESCRIPTOR] = listener,
    };
    struct process_plan plan = {
        .program = OWN_PROGRAM,
        .arguments = (const char *[]){"darn", "node", "master", folder, NULL},
        .descriptors = descriptors,
        .descriptor_count = COUNT_OF(descriptors),
    };
    bool ok = process_spawn(&plan, child) || error_set_errno(err, "cannot start the master");
    close(listener);
    return ok;
}

static bool may_try_again(const char *folder, struct attach_tries *tries, struct error *err) {
    if (!tries->deadline_ms) tries->deadline_ms = clock_steady_ms() + LOCK_PATIENCE_MS;
    if (tries->starts == START_LIMIT) {
        return error_set(err, "the master ends as soon as it starts; see %s/" RUN_FOLDER_LOG,
                         folder);
    }
    return clock_steady_ms() < tries->deadline_ms ||
           error_set(err, "another process holds %s/" RUN_FOLDER_LOCK " and does not answer",
                     folder);
}

enum lock_outcome attach_start_master(const char *folder, struct attach_tries *tries, pid_t *child,
                                      struct error *err) {
    if (!may_try_again(folder, tries, err)) return LOCK_FAILED;
    int lock;
    enum lock_outcome outcome = run_folder_lock(folder, &lock, err);
    if (outcome != LOCK_TAKEN) return outcome;
    tries->starts++;
    bool ok = spawn_master(folder, lock, child, err);
    close(lock);
    return ok ? LOCK_TAKEN : LOCK_FAILED;
}

bool attach_become_master(const char *folder, int *lock, int *listener, struct error *err) {
    uint64_t deadline_ms = clock_steady_ms() + LOCK_PATIENCE_MS;
    enum lock_outcome outcome;
    while ((outcome = run_folder_lock(folder, lock, err)) == LOCK_BUSY &&
           clock_steady_ms() < deadline_ms) {
        poll(NULL, 0, TURN_RETRY_MS);
    }
    if (outcome != LOCK_TAKEN) return false;
    *listener = listen_in(folder, err);
    return *listener >= 0;
}

/* A master on another host, which shares the folder but cannot share a socket. It is tried before
 * the lock, since some mounts keep locks to each host. `*is_barred` says that waiting will not help
 * if the master lives. */
static bool reach_from_afar(const char *folder, struct attachment *attachment, bool *is_barred,
                            struct error *err) {
    struct arena arena = {0};
    struct cluster_request request;
    const char *address = cluster_file_read(folder, CLUSTER_ADDRESS_FILE, &arena);
    bool absent = !address;
    if (address && cluster_request_load(folder, &arena, &request, err) &&
        cluster_secret_load(request.secret_path, "", err)) {
        attachment->channel = channel_connect_within(address, AFAR_PATIENCE_MS, &absent, err);
    }
    if (address && attachment->channel) {
        channel_set_patience(attachment->channel, 0);
        free(attachment->address);
        attachment->address = memory_copy_text(address);
    }
    arena_free(&arena);
    *is_barred = !absent;
    return attachment->channel != NULL;
}

static void reap(struct attachment *attachment) {
    if (attachment->child) TEMP_FAILURE_RETRY(waitpid(attachment->child, NULL, 0));
    attachment->child = 0;
}

static bool attach_at(const char *folder, struct attachment *attachment, struct error *err) {
    for (struct attach_tries tries = {0};;) {
        bool absent, is_barred;
        attachment->channel = channel_connect(attachment->address, &absent, err);
        if (attachment->channel || !absent) return attachment->channel != NULL;
        reap(attachment);
        struct error afar;
        if (reach_from_afar(folder, attachment, &is_barred, &afar)) return true;
        enum lock_outcome outcome = attach_start_master(folder, &tries, &attachment->child, err);
        if (outcome == LOCK_FAILED) return false;
        if (outcome == LOCK_BUSY && is_barred) return error_set(err, "%s", afar.message);
        if (outcome == LOCK_BUSY) poll(NULL, 0, RETRY_MS);
    }
}

bool attach_to_run(const char *folder, struct attachment *attachment, struct error *err) {
    char *address = memory_format("%s/" RUN_FOLDER_SOCKET, folder);
    *attachment = (struct attachment){.address = address};
    if (attach_at(folder, attachment, err)) return true;
    free(address);
    *attachment = (struct attachment){0};
    return false;
}

/* True if the master stays. A reply that an interrupted command never read may come first. */
static bool take_leave(struct channel *channel) {
    struct error err;
    struct frame frame;
    bool connected = channel_send(channel, MESSAGE_LEAVE, NULL, &err);
    while (connected && (connected = channel_receive(channel, &frame, &err))) {
        if (frame.kind == MESSAGE_FAREWELL) break;
    }
    return connected;
}

void attach_leave(struct attachment *attachment) {
    if (!attachment->channel) return;
    bool stays = take_leave(attachment->channel);
    channel_close(attachment->channel);
    if (!stays) reap(attachment);
    free(attachment->address);
    *attachment = (struct attachment){0};
}
