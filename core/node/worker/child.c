#include "core/node/worker/child.h"

#include "core/base/memory.h"
#include "core/launch/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIPE_BYTES = 64 << 10, EXIT_PATIENCE_MS = 5000 };
enum { BACKLOG_LIMIT_BYTES = 4 << 20, PACE_MS = 10 };

struct child {
    const struct child_handlers *handlers; /* NULL once dismissed. */
    void *owner;
    struct process *process;
    struct link *link;
    struct cursor *cursor;
    int printed_descriptor;
    struct buffer printed;
    uv_poll_t printed_poll;
    uv_timer_t exit_timer, pace_timer;
    unsigned open_handles;
};

/* Each pair is our end, then the child's. */
struct plumbing {
    int channel[2];
    int printed[2];
    int cursor;
};

static void pass_on(struct child *child, size_t count) {
    if (count > 0 && child->handlers) {
        child->handlers->on_printed(child->owner, (struct slice){child->printed.data, count});
    }
    buffer_consume(&child->printed, count);
}

/* False at the end of the pipe. */
static bool read_printed(struct child *child) {
    struct buffer *printed = &child->printed;
    ssize_t got = read(child->printed_descriptor, buffer_reserve(printed, PIPE_BYTES), PIPE_BYTES);
    if (got <= 0) return got < 0;
    printed->size += (size_t)got;
    const char *newline = memrchr(printed->data, '\n', printed->size);
    if (newline) pass_on(child, (size_t)(newline + 1 - printed->data));
    if (printed->size >= PIPE_BYTES) pass_on(child, printed->size);
    return true;
}

static bool is_backed_up(const struct child *child) {
    return child->handlers && child->handlers->backlog_bytes(child->owner) >= BACKLOG_LIMIT_BYTES;
}

static void on_pace_timer(uv_timer_t *timer);

static void pace(struct child *child) {
    if (!is_backed_up(child)) return;
    uv_poll_stop(&child->printed_poll);
    if (child->link) link_pause(child->link, true);
    uv_timer_start(&child->pace_timer, on_pace_timer, PACE_MS, PACE_MS);
}

static void on_printed_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    if (!read_printed(poll->data)) uv_poll_stop(poll);
    pace(poll->data);
}

static void on_pace_timer(uv_timer_t *timer) {
    struct child *child = timer->data;
    if (is_backed_up(child)) return;
    uv_timer_stop(timer);
    uv_poll_start(&child->printed_poll, UV_READABLE, on_printed_ready);
    if (child->link) link_pause(child->link, false);
}

void child_flush_printed(struct child *child) {
    read_printed(child);
    pass_on(child, child->printed.size);
}

bool child_is_held_back(const struct child *child) {
    return uv_is_active((const uv_handle_t *)&child->pace_timer);
}

static void on_handle_closed(uv_handle_t *handle) {
    struct child *child = handle->data;
    if (--child->open_handles > 0) return;
    close(child->printed_descriptor);
    munmap(child->cursor, sizeof *child->cursor);
    buffer_free(&child->printed);
    free(child);
}

static void on_child_exit(void *owner, int status, int signal) {
    struct child *child = owner;
    child_flush_printed(child);
    link_close(child->link);
    child->link = NULL;
    uv_close((uv_handle_t *)&child->printed_poll, on_handle_closed);
    uv_close((uv_handle_t *)&child->exit_timer, on_handle_closed);
    uv_close((uv_handle_t *)&child->pace_timer, on_handle_closed);
    if (child->handlers) child->handlers->on_death(child->owner, signal ?: DEATH_BY_EXIT + status);
}

static void on_exit_overdue(uv_timer_t *timer) {
    child_signal(timer->data, SIGKILL);
}

static void await_exit(struct child *child, uint64_t patience_ms) {
    link_close(child->link);
    child->link = NULL;
    uv_timer_start(&child->exit_timer, on_exit_overdue, patience_ms, 0);
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct child *child = owner;
    bool is_expected = child->handlers->on_message(child->owner, frame, message);
    pace(child);
    return is_expected;
}

static void on_link_end(void *owner) {
    await_exit(owner, EXIT_PATIENCE_MS);
}

static const struct link_handlers LINK_HANDLERS = {on_message, on_link_end};

static bool open_plumbing(struct plumbing *plumbing, struct cursor **cursor, struct error *err) {
    *plumbing = (struct plumbing){{-1, -1}, {-1, -1}, memfd_create("cursor", MFD_CLOEXEC)};
    if (plumbing->cursor >= 0 && ftruncate(plumbing->cursor, sizeof **cursor) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, plumbing->channel) == 0 &&
        pipe2(plumbing->printed, O_CLOEXEC) == 0) {
        *cursor =
            mmap(NULL, sizeof **cursor, PROT_READ | PROT_WRITE, MAP_SHARED, plumbing->cursor, 0);
        if (*cursor != MAP_FAILED) return true;
    }
    *cursor = NULL;
    return error_set_errno(err, "cannot start a process for Lua");
}

static bool spawn(uv_loop_t *loop, struct child *child, const char *role,
                  const struct station *station, const struct plumbing *plumbing,
                  struct error *err) {
    char number[16];
    snprintf(number, sizeof number, "%u", station->worker);
    const int descriptors[] = {
        [STDIN_FILENO] = PROCESS_NO_STREAM,
        [STDOUT_FILENO] = plumbing->printed[1],
        [STDERR_FILENO] = plumbing->printed[1],
        [NODE_CHANNEL_DESCRIPTOR] = plumbing->channel[1],
        [EXECUTOR_CURSOR_DESCRIPTOR] = plumbing->cursor,
    };
    struct process_plan plan = {
        .program = OWN_PROGRAM,
        .arguments = (const char *[]){"darn", "node", role, number, station->master_address,
                                      station->folder, NULL},
        .descriptors = descriptors,
        .descriptor_count = COUNT_OF(descriptors),
        .on_exit = on_child_exit,
        .owner = child,
    };
    child->process = process_start(loop, &plan, err);
    return child->process != NULL;
}

struct child *child_start(uv_loop_t *loop, const char *role, const struct station *station,
                          const struct child_handlers *handlers, void *owner, struct error *err) {
    struct child *child = memory_zeroed(1, sizeof *child);
    struct plumbing plumbing;
    bool ok = open_plumbing(&plumbing, &child->cursor, err) &&
              spawn(loop, child, role, station, &plumbing, err);
    close(plumbing.channel[1]);
    close(plumbing.printed[1]);
    close(plumbing.cursor);
    if (!ok) {
        close(plumbing.channel[0]);
        close(plumbing.printed[0]);
        if (child->cursor) munmap(child->cursor, sizeof *child->cursor);
        free(child);
        return NULL;
    }
    child->handlers = handlers;
    child->owner = owner;
    child->link = link_adopt(loop, plumbing.channel[0], false, &LINK_HANDLERS, child);
    child->printed_descriptor = plumbing.printed[0];
    uv_poll_init(loop, &child->printed_poll, child->printed_descriptor);
    uv_timer_init(loop, &child->exit_timer);
    uv_timer_init(loop, &child->pace_timer);
    child->printed_poll.data = child->exit_timer.data = child->pace_timer.data = child;
    child->open_handles = 3;
    uv_poll_start(&child->printed_poll, UV_READABLE, on_printed_ready);
    return child;
}

void child_dismiss(struct child *child, bool kill) {
    if (!child) return;
    child_flush_printed(child);
    child->handlers = NULL;
    if (kill) child_signal(child, SIGKILL);
    await_exit(child, EXIT_PATIENCE_MS);
}

struct link *child_link(struct child *child) {
    return child->link;
}

struct cursor *child_cursor(struct child *child) {
    return child->cursor;
}

uint32_t child_pid(const struct child *child) {
    return process_pid(child->process);
}

void child_signal(struct child *child, int signal) {
    process_signal(child->process, signal);
}

void child_interrupt(struct child *child, uint64_t activity, uint32_t reason) {
    child->cursor->interrupt_target = activity;
    child->cursor->interrupt_reason = reason;
    child_signal(child, INTERRUPT_SIGNAL);
}
