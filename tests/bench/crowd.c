/* crowd SOCKET PID WORKERS: joins a real master as that many guests, which report each task done as
 * soon as they get it. A task is one record. Maps claim to have emitted, so that each reduce is
 * told of them all; reduces do not, so that nothing is fetched. Prints the seconds that the run
 * took, and the master's CPU seconds and peak KiB. */
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/net/link.h"
#include "core/net/socket.h"
#include "core/node/service.h"

#include <stdio.h>
#include <unistd.h>

#define PEAK "VmHWM:"

struct figure {
    struct link *link;
    bool is_dismissed;
};

static void report_done(struct figure *figure, const struct assignment *assignment) {
    bool maps = assignment->phase == FIRST_PHASE;
    link_send(figure->link, MESSAGE_REPORT,
              &(struct report){assignment->attempt, ATTEMPT_DONE, .end = 1, .last = true, .done = 1,
                               .run_count = maps});
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct figure *figure = owner;
    switch (frame->kind) {
    case MESSAGE_WELCOME:
        link_send(figure->link, MESSAGE_JOIN,
                  &(struct join){.address = "/nowhere/a/socket/that/nobody/opens"});
        return true;
    case MESSAGE_ASSIGN: report_done(figure, message); return true;
    case MESSAGE_GET_TRACES:
        link_send(figure->link, MESSAGE_TRACES, &(struct traces){.is_last = true});
        return true;
    case MESSAGE_QUIT: figure->is_dismissed = true; return true;
    default: return frame->kind == MESSAGE_DISCARD || frame->kind == MESSAGE_STOP;
    }
}

static void on_end(void *owner) {
    (void)owner;
}

static bool print_cost(pid_t master, uint64_t wall_ms) {
    struct buffer status = {0};
    struct error err;
    clockid_t clock;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", master);
    const char *peak = file_read(path, &status, &err) ? strstr(buffer_text(&status), PEAK) : NULL;
    bool ok = peak && clock_getcpuclockid(master, &clock) == 0;
    if (ok) {
        printf("%.3f %.3f %ld\n", (double)wall_ms / 1000, (double)clock_read_ns(clock) / 1e9,
               strtol(peak + strlen(PEAK), NULL, 10));
    }
    buffer_free(&status);
    return ok;
}

/* Returns whether the master dismissed them all. */
static bool work(const char *address, size_t count) {
    static const struct link_handlers HANDLERS = {on_message, on_end};
    struct figure *figures = memory_zeroed(count, sizeof *figures);
    uv_loop_t loop;
    uv_loop_init(&loop);
    for (size_t index = 0; index < count; index++) {
        char name[32];
        snprintf(name, sizeof name, "n%zu", index);
        figures[index].link = link_connect(&loop, address, &HANDLERS, &figures[index]);
        link_send(figures[index].link, MESSAGE_ARRIVE,
                  &(struct arrival){name, name, name, .pid = 1});
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    bool are_dismissed = true;
    for (size_t index = 0; index < count; index++) are_dismissed &= figures[index].is_dismissed;
    free(figures);
    return are_dismissed;
}

int main(int argument_count, char **arguments) {
    if (argument_count != 4) {
        fputs("usage: crowd SOCKET PID WORKERS\n", stderr);
        return 2;
    }
    service_allow_descriptors();
    struct error err;
    /* A master stays for as long as it has a client. */
    int client = socket_connect(arguments[1], &err);
    if (client < 0) {
        fprintf(stderr, "crowd: %s\n", err.message);
        return 1;
    }
    uint64_t start_ms = clock_steady_ms();
    bool ok = work(arguments[1], strtoul(arguments[3], NULL, 10)) &&
              print_cost((pid_t)strtol(arguments[2], NULL, 10), clock_steady_ms() - start_ms);
    close(client);
    return ok ? 0 : 1;
}
