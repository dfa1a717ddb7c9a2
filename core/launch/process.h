/* Child processes. Each leads a session and a process group of its own. */
#pragma once

#include "core/base/error.h"

#include <uv.h>

/* This very program, even if its file has been replaced since it started. A child that runs it
 * gets the cluster's secret. */
#define OWN_PROGRAM "/proc/self/exe"

/* What darn's own processes are given, beyond the standard streams. */
enum {
    MASTER_LOCK_DESCRIPTOR = 3,
    MASTER_LISTENER_DESCRIPTOR = 4,
    NODE_CHANNEL_DESCRIPTOR = 3, /* To its parent, for all but a master. */
    EXECUTOR_CURSOR_DESCRIPTOR = 4,
};

enum { PROCESS_NO_STREAM = -1 };

/* Exactly one of `status` and `signal` is meaningful: `signal` if it is not 0. */
typedef void process_exit_handler(void *owner, int status, int signal);

struct process_plan {
    const char *program;
    const char *const *arguments; /* Ends with NULL. */
    char **environment;           /* NULL for this process's. */
    const char *directory;        /* The same. */
    const int *descriptors;       /* Become 0, 1, 2 and so on in the child. */
    int descriptor_count;
    process_exit_handler *on_exit;
    void *owner;
};

struct process;

/* When the child exits, all of its group is killed. The process is freed after on_exit(). */
struct process *process_start(uv_loop_t *loop, const struct process_plan *plan, struct error *err);
/* The same for OWN_PROGRAM, with this process's standard error as its only stream. Unless `channel`
 * is NULL, it gets a socket that is connected to the child's NODE_CHANNEL_DESCRIPTOR. */
struct process *process_start_node(uv_loop_t *loop, const char *const *arguments,
                                   process_exit_handler *on_exit, void *owner, int *channel,
                                   struct error *err);
void process_signal(struct process *process, int signal);
uint32_t process_pid(const struct process *process);

/* For a child that no loop watches, and that the caller waits for. It starts in this process's
 * directory. On failure errno is set. */
bool process_spawn(const struct process_plan *plan, pid_t *child);
