#include "core/launch/tool.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/launch/process.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 300000, READ_BYTES = 16384, LAST_WORDS_BYTES = 1200, NOT_FOUND_STATUS = 127 };

static const char **terminated(const char *first, const struct text_list *texts,
                               struct arena *arena) {
    struct text_list list = {0};
    if (first) LIST_PUSH_IN(arena, &list, first);
    LIST_EACH (text, texts) LIST_PUSH_IN(arena, &list, *text);
    LIST_PUSH_IN(arena, &list, NULL);
    return list.items;
}

/* env looks for the program on the PATH that it is given, where posix_spawnp() would use ours. */
static bool spawn(struct tool *tool, int socket, const struct text_list *words,
                  const struct text_list *environment, struct arena *arena) {
    const char *tickets = getenv("KRB5CCNAME");
    if (tickets) tickets = arena_format(arena, "KRB5CCNAME=%s", tickets);
    const int descriptors[] = {socket, socket, tool->complaints};
    struct process_plan plan = {
        .program = "/usr/bin/env",
        .arguments = terminated("env", words, arena),
        .environment = (char **)terminated(tickets, environment, arena),
        .descriptors = descriptors,
        .descriptor_count = COUNT_OF(descriptors),
    };
    return process_spawn(&plan, &tool->pid);
}

bool tool_start(struct tool *tool, const struct text_list *words,
                const struct text_list *environment, struct error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return error_set_errno(err, "cannot start %s", words->items[0]);
    }
    *tool = (struct tool){.name = words->items[0],
                          .socket = ends[0],
                          .complaints = memfd_create("complaints", MFD_CLOEXEC)};
    struct arena arena = {0};
    bool ok = (tool->complaints >= 0 && spawn(tool, ends[1], words, environment, &arena)) ||
              error_set_errno(err, "cannot start %s", tool->name);
    arena_free(&arena);
    close(ends[1]);
    if (ok) return true;
    close(tool->socket);
    if (tool->complaints >= 0) close(tool->complaints);
    *tool = (struct tool){0};
    return false;
}

/* A tool that has gone is noticed when it is next heard. */
void tool_tell(struct tool *tool, const char *text) {
    TEMP_FAILURE_RETRY(send(tool->socket, text, strlen(text), MSG_NOSIGNAL));
}

/* False at the end of its output, which a tool that is silent for too long is brought to. */
static bool hear_more(struct tool *tool) {
    struct pollfd watched = {.fd = tool->socket, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, PATIENCE_MS)) == 0) {
        kill(-tool->pid, SIGKILL);
        return false;
    }
    char *room = buffer_reserve(&tool->heard, READ_BYTES);
    ssize_t count = TEMP_FAILURE_RETRY(read(tool->socket, room, READ_BYTES));
    if (count > 0) tool->heard.size += (size_t)count;
    return count > 0;
}

const char *tool_last_words(int descriptor, struct arena *arena) {
    char bytes[LAST_WORDS_BYTES];
    off_t start = lseek(descriptor, 0, SEEK_END) - LAST_WORDS_BYTES;
    ssize_t count = pread(descriptor, bytes, sizeof bytes, start > 0 ? start : 0);
    struct slice text = {bytes, count > 0 ? (size_t)count : 0};
    while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1])) text.size--;
    return arena_copy(arena, text).data;
}

static void explain(const struct tool *tool, int status, struct arena *arena, struct error *err) {
    const char *words = tool_last_words(tool->complaints, arena);
    if (WIFSIGNALED(status)) {
        error_format(err, "%s was killed, or gave no answer in %s\n%s", tool->name,
                     text_duration(PATIENCE_MS).text, words);
    } else if (WEXITSTATUS(status) == NOT_FOUND_STATUS) {
        error_format(err, "%s; run darn where the cluster's commands are on PATH", words);
    } else if (*words) {
        error_format(err, "%s", words);
    } else {
        error_format(err, "%s ended with status %d", tool->name, WEXITSTATUS(status));
    }
}

/* Fills `err` whether or not the tool succeeded. */
static bool finish(struct tool *tool, struct arena *arena, struct slice *output,
                   struct error *err) {
    shutdown(tool->socket, SHUT_WR);
    while (hear_more(tool)) continue;
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(tool->pid, &status, 0));
    explain(tool, status, arena, err);
    *output = arena_copy(arena, buffer_slice(&tool->heard));
    close(tool->socket);
    close(tool->complaints);
    buffer_free(&tool->heard);
    *tool = (struct tool){0};
    return status == 0;
}

bool tool_hear(struct tool *tool, struct arena *arena, const char **line, struct error *err) {
    while (!strchr(buffer_text(&tool->heard), '\n')) {
        if (hear_more(tool)) continue;
        finish(tool, arena, &(struct slice){0}, err);
        return false;
    }
    struct slice rest = buffer_slice(&tool->heard);
    *line = arena_copy(arena, slice_take_line(&rest)).data;
    buffer_consume(&tool->heard, tool->heard.size - rest.size);
    return true;
}

void tool_stop(struct tool *tool) {
    struct arena arena = {0};
    struct error ignored;
    if (tool->pid) finish(tool, &arena, &(struct slice){0}, &ignored);
    arena_free(&arena);
}

bool tool_run(const struct text_list *words, const struct text_list *environment, const char *input,
              struct arena *arena, struct slice *output, struct error *err) {
    struct tool tool;
    if (!tool_start(&tool, words, environment, err)) return false;
    tool_tell(&tool, input);
    return finish(&tool, arena, output, err);
}
