#include "debugger/replay/process.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "debugger/replay/player.h"
#include "debugger/replay/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ENGINE_DESCRIPTOR = 3,
    POLL_MS = 100,
    DEED_EXCERPT_BYTES = 200,
    STOP_GRACE_MS = 1500, /* Code that has not stopped by then cannot be stopped. */
};

struct player_process {
    pid_t pid; /* 0 once it has been collected. */
    int socket, printed;
    struct channel *channel;
    struct replay_listener *listener;
};

/* Cuts the player off from the engine's terminal, connections and handlers. */
static _Noreturn void become_player(const struct script *script, int socket, int printed) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const int caught[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(caught); i++) signal(caught[i], SIG_DFL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    dup2(socket, ENGINE_DESCRIPTOR);
    closefrom(ENGINE_DESCRIPTOR + 1);
    player_main(script, channel_adopt(ENGINE_DESCRIPTOR));
}

static pid_t fork_player(const struct script *script, int socket, int printed) {
    sigset_t stop, former;
    sigemptyset(&stop);
    sigaddset(&stop, STOPWATCH_SIGNAL);
    sigprocmask(SIG_BLOCK, &stop, &former);
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) become_player(script, socket, printed);
    sigprocmask(SIG_SETMASK, &former, NULL);
    return pid;
}

struct player_process *player_process_start(const struct script *script, struct error *err) {
    int sockets[2] = {-1, -1}, pipe_ends[2] = {-1, -1};
    pid_t pid = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
        pipe2(pipe_ends, O_CLOEXEC) == 0) {
        pid = fork_player(script, sockets[1], pipe_ends[1]);
    }
    if (pid < 0) error_format_errno(err, "cannot start a process for the replay");
    close(sockets[1]);
    close(pipe_ends[1]);
    struct player_process *process = memory_zeroed(1, sizeof *process);
    *process = (struct player_process){pid < 0 ? 0 : pid, sockets[0], pipe_ends[0],
                                       channel_adopt(sockets[0]), script->plan->listener};
    if (pid > 0) return process;
    player_process_end(process);
    return NULL;
}

/* The group holds whatever a C module has started. A player that is dying keeps its own status. */
static int collect(struct player_process *process) {
    int status = 0;
    kill(-process->pid, SIGKILL);
    kill(process->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    process->pid = 0;
    return status;
}

void player_process_end(struct player_process *process) {
    if (!process) return;
    if (process->pid) collect(process);
    channel_close(process->channel);
    close(process->printed);
    free(process);
}

static void pass_on_prints(struct player_process *process) {
    int size = 0;
    if (ioctl(process->printed, FIONREAD, &size) != 0 || size <= 0) return;
    char *text = memory_resize(NULL, (size_t)size, 1);
    ssize_t got = TEMP_FAILURE_RETRY(read(process->printed, text, (size_t)size));
    if (got > 0) process->listener->on_print(process->listener, (struct slice){text, (size_t)got});
    free(text);
}

/* False if the player was asked to stop, and has not. */
static bool await_word(struct player_process *process) {
    uint64_t deadline_ms = UINT64_MAX, next_request_ms = 0;
    for (;;) {
        struct pollfd ends[] = {{process->socket, POLLIN, 0}, {process->printed, POLLIN, 0}};
        poll(ends, COUNT_OF(ends), POLL_MS);
        pass_on_prints(process);
        if (ends[0].revents) return true;
        if (clock_steady_ms() >= deadline_ms) return false;
        if (process->listener->wants_stop(process->listener) && deadline_ms == UINT64_MAX)
            deadline_ms = clock_steady_ms() + STOP_GRACE_MS;
        /* It is repeated, since a player forgets a request that comes before it reads its order. */
        if (deadline_ms != UINT64_MAX && clock_steady_ms() >= next_request_ms) {
            kill(process->pid, STOPWATCH_SIGNAL);
            next_request_ms = clock_steady_ms() + POLL_MS;
        }
    }
}

static bool explain_death(int status, struct error *err) {
    if (WIFSIGNALED(status)) {
        const char *name = sigabbrev_np(WTERMSIG(status));
        return error_set(err, "the replay was killed by SIG%s", name ? name : "NAL");
    }
    if (WEXITSTATUS(status) == STOPWATCH_STUCK_STATUS) {
        return error_set(err, "the replay ran out of time in code that cannot be interrupted, "
                              "such as a pattern match");
    }
    return error_set(err, "the replay exited with status %d", WEXITSTATUS(status));
}

static bool exchange(struct player_process *process, const struct order *order, struct arena *arena,
                     struct answer *answer, struct error *err) {
    if (order && !script_send(process->channel, &order_schema, order, err)) {
        return explain_death(collect(process), err);
    }
    if (!await_word(process)) {
        collect(process);
        return error_set(err, "the replay was ended in code that cannot be interrupted, such as a "
                              "pattern match");
    }
    if (!script_receive(process->channel, &answer_schema, arena, answer, err)) {
        return explain_death(collect(process), err);
    }
    return true;
}

static void pass_on_deeds(struct replay_listener *listener, struct slice deeds, uint64_t omitted) {
    struct buffer lines = {0};
    while (deeds.size > 0) {
        buffer_append_text(&lines, "withheld: ");
        text_append_excerpt(&lines, slice_take_line(&deeds), DEED_EXCERPT_BYTES);
        buffer_append_byte(&lines, '\n');
    }
    if (omitted > 0) buffer_format(&lines, "withheld: %s more\n", text_count(omitted).text);
    listener->on_rest(listener, buffer_slice(&lines));
    buffer_free(&lines);
}

bool player_process_ask(struct player_process *process, const struct order *order,
                        struct arena *arena, struct answer *answer, struct error *err) {
    bool is_answered = exchange(process, order, arena, answer, err);
    if (!is_answered) *answer = (struct answer){0};
    pass_on_prints(process);
    pass_on_deeds(process->listener, answer->deeds, answer->omitted_deeds);
    return is_answered;
}
