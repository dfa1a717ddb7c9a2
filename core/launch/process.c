#include "core/launch/process.h"

#include "core/base/memory.h"
#include "core/launch/bundle.h"
#include "core/net/cluster_secret.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DESCRIPTOR_LIMIT = CLUSTER_SECRET_DESCRIPTOR + 1 };

struct process {
    uv_process_t handle;
    process_exit_handler *on_exit;
    void *owner;
};

/* What a child gets: its plan, and more if it is a darn. */
struct outfit {
    struct arena arena;
    char **arguments;
    int descriptors[DESCRIPTOR_LIMIT];
};

static struct outfit outfit_for(const struct process_plan *plan) {
    assert(plan->descriptor_count <= CLUSTER_SECRET_DESCRIPTOR);
    struct outfit outfit = {.arguments = (char **)plan->arguments};
    for (int i = 0; i < DESCRIPTOR_LIMIT; i++) {
        outfit.descriptors[i] =
            i < plan->descriptor_count ? plan->descriptors[i] : PROCESS_NO_STREAM;
    }
    if (strcmp(plan->program, OWN_PROGRAM) == 0) {
        outfit.arguments = (char **)bundle_own_arguments(plan->arguments, &outfit.arena);
        outfit.descriptors[CLUSTER_SECRET_DESCRIPTOR] = cluster_secret_share();
    }
    return outfit;
}

static void outfit_free(struct outfit *outfit) {
    int secret = outfit->descriptors[CLUSTER_SECRET_DESCRIPTOR];
    if (secret >= 0) close(secret);
    arena_free(&outfit->arena);
}

static void free_process(uv_handle_t *handle) {
    free(CONTAINER_OF(handle, struct process, handle));
}

static void on_process_exit(uv_process_t *handle, int64_t status, int signal) {
    struct process *process = CONTAINER_OF(handle, struct process, handle);
    uv_kill(-handle->pid, SIGKILL);
    uv_close((uv_handle_t *)handle, free_process);
    process->on_exit(process->owner, (int)status, signal);
}

struct process *process_start(uv_loop_t *loop, const struct process_plan *plan, struct error *err) {
    struct outfit outfit = outfit_for(plan);
    uv_stdio_container_t streams[DESCRIPTOR_LIMIT];
    for (int i = 0; i < DESCRIPTOR_LIMIT; i++) {
        int descriptor = outfit.descriptors[i];
        streams[i] =
            (uv_stdio_container_t){descriptor < 0 ? UV_IGNORE : UV_INHERIT_FD, {.fd = descriptor}};
    }
    uv_process_options_t options = {
        .exit_cb = on_process_exit,
        .file = plan->program,
        .args = outfit.arguments,
        .env = plan->environment,
        .cwd = plan->directory,
        .flags = UV_PROCESS_DETACHED,
        .stdio_count = DESCRIPTOR_LIMIT,
        .stdio = streams,
    };
    struct process *process = memory_zeroed(1, sizeof *process);
    process->on_exit = plan->on_exit;
    process->owner = plan->owner;
    int status = uv_spawn(loop, &process->handle, &options);
    outfit_free(&outfit);
    if (status == 0) return process;
    error_format(err, "cannot start %s: %s", plan->arguments[0], uv_strerror(status));
    uv_close((uv_handle_t *)&process->handle, free_process);
    return NULL;
}

struct process *process_start_node(uv_loop_t *loop, const char *const *arguments,
                                   process_exit_handler *on_exit, void *owner, int *channel,
                                   struct error *err) {
    int ends[2] = {PROCESS_NO_STREAM, PROCESS_NO_STREAM};
    if (channel && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        error_format_errno(err, "cannot start %s", arguments[0]);
        return NULL;
    }
    const int descriptors[] = {
        [STDIN_FILENO] = PROCESS_NO_STREAM,
        [STDOUT_FILENO] = PROCESS_NO_STREAM,
        [STDERR_FILENO] = STDERR_FILENO,
        [NODE_CHANNEL_DESCRIPTOR] = ends[1],
    };
    struct process_plan plan = {
        .program = OWN_PROGRAM,
        .arguments = arguments,
        .descriptors = descriptors,
        .descriptor_count = COUNT_OF(descriptors),
        .on_exit = on_exit,
        .owner = owner,
    };
    struct process *process = process_start(loop, &plan, err);
    if (!channel) return process;
    close(ends[1]);
    if (!process) close(ends[0]);
    *channel = process ? ends[0] : -1;
    return process;
}

void process_signal(struct process *process, int signal) {
    uv_process_kill(&process->handle, signal);
}

uint32_t process_pid(const struct process *process) {
    return (uint32_t)process->handle.pid;
}

/* Each goes by way of a copy above the child's numbers, so that none overwrites a later one. The
 * caller closes `copies`. Returns 0 or an errno, as posix_spawn() does. */
static int arrange_descriptors(posix_spawn_file_actions_t *files, const int *descriptors,
                               struct number_list *copies) {
    for (int i = 0; i < DESCRIPTOR_LIMIT; i++) {
        if (descriptors[i] >= 0) {
            int copy = fcntl(descriptors[i], F_DUPFD_CLOEXEC, DESCRIPTOR_LIMIT);
            if (copy < 0) return errno;
            LIST_PUSH(copies, (uint64_t)copy);
            posix_spawn_file_actions_adddup2(files, copy, i);
        } else if (i <= STDERR_FILENO) {
            posix_spawn_file_actions_addopen(files, i, "/dev/null", O_RDWR, 0);
        } else {
            posix_spawn_file_actions_addclose(files, i);
        }
    }
    return posix_spawn_file_actions_addclosefrom_np(files, DESCRIPTOR_LIMIT);
}

bool process_spawn(const struct process_plan *plan, pid_t *child) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);

    struct outfit outfit = outfit_for(plan);
    struct number_list copies = {0};
    int status = arrange_descriptors(&files, outfit.descriptors, &copies);
    if (status == 0) {
        status = posix_spawn(child, plan->program, &files, &attributes, outfit.arguments,
                             plan->environment ?: environ);
    }
    LIST_EACH (copy, &copies) close((int)*copy);
    LIST_FREE(&copies);
    outfit_free(&outfit);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    errno = status;
    return status == 0;
}
