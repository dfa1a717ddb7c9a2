#include "debugger/web/clerks.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "debugger/web/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each is a socket, and has this number in the child. */
enum { LINE_OUTPUT = STDOUT_FILENO, LINE_REMARKS = STDERR_FILENO, LINE_CALLS, LINE_END };

struct clerk {
    char *name;
    pid_t pid;
    int lines[LINE_END];
    uint64_t heard_ms; /* From its page. */
    bool is_engaged, is_working, is_dismissed;
    char status; /* Of the last call, once it is not working. */
};

_Noreturn static void become_clerk(struct session *session, const int *lines) {
    setsid(); /* The terminal's Ctrl-C is for the server, which then dismisses everyone. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    for (int line = LINE_OUTPUT; line < LINE_END; line++) dup2(lines[line], line);
    closefrom(LINE_END);
    fcntl(LINE_CALLS, F_SETFD, FD_CLOEXEC);
    calls_serve(session, LINE_CALLS);
    exit(EXIT_DONE);
}

static void close_lines(const int *lines) {
    for (int line = LINE_OUTPUT; line < LINE_END; line++) {
        if (lines[line] > 0) close(lines[line]);
    }
}

static struct clerk *hire(struct clerks *clerks, const char *name, struct error *err) {
    if (clerks->all.count >= CLERK_LIMIT) {
        error_format(err, "too many pages are open; close some");
        return NULL;
    }
    struct clerk clerk = {0};
    int far_ends[LINE_END] = {0}, line = LINE_OUTPUT, pair[2];
    for (; line < LINE_END && socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0; line++) {
        clerk.lines[line] = pair[0];
        far_ends[line] = pair[1];
    }
    clerk.pid = line == LINE_END ? fork() : -1;
    if (clerk.pid == 0) become_clerk(clerks->session, far_ends);
    if (clerk.pid < 0) error_format_errno(err, "cannot start a process");
    close_lines(far_ends);
    if (clerk.pid < 0) {
        close_lines(clerk.lines);
        return NULL;
    }
    struct clerk *hired = memory_zeroed(1, sizeof *hired);
    *hired = clerk;
    hired->name = memory_copy_text(name);
    LIST_PUSH(&clerks->all, hired);
    return hired;
}

static void dismiss(struct clerk *clerk) {
    if (clerk->is_dismissed) return;
    clerk->is_dismissed = true;
    for (int line = LINE_OUTPUT; line < LINE_END; line++) shutdown(clerk->lines[line], SHUT_RDWR);
    kill(clerk->pid, SIGTERM);
}

static struct clerk *find(const struct clerks *clerks, const char *name) {
    LIST_EACH (clerk, &clerks->all) {
        if (!(*clerk)->is_dismissed && strcmp((*clerk)->name, name) == 0) return *clerk;
    }
    return NULL;
}

/* `name` is a page's, or that of one of its clerks. */
static bool is_of_page(const char *clerk_name, const char *name) {
    size_t size = strcspn(name, "/");
    return strncmp(clerk_name, name, size) == 0 && clerk_name[size] == '/';
}

static bool check_page_is_there(const struct clerks *clerks, const char *name, struct error *err) {
    for (size_t index = 0; index < CLERK_LIMIT && clerks->departed[index]; index++) {
        if (is_of_page(name, clerks->departed[index]))
            return error_set(err, "this page has been left; load it again");
    }
    return true;
}

struct clerk *clerks_engage(struct clerks *clerks, const char *name, struct slice call,
                            struct error *err) {
    if (!check_page_is_there(clerks, name, err)) return NULL;
    struct clerk *clerk = find(clerks, name) ?: hire(clerks, name, err);
    if (!clerk) return NULL;
    if (clerk->is_engaged) {
        error_format(err, "an earlier request is still under way");
        return NULL;
    }
    clerk->heard_ms = clock_steady_ms();
    LIST_EACH (other, &clerks->all) {
        if (is_of_page((*other)->name, name)) (*other)->heard_ms = clerk->heard_ms;
    }
    clerk->is_engaged = clerk->is_working = true;
    /* If it has died, the answer says so. */
    calls_send(clerk->lines[LINE_CALLS], call);
    return clerk;
}

void clerks_interrupt(struct clerks *clerks, const char *name) {
    struct clerk *clerk = find(clerks, name);
    if (clerk && clerk->is_working) kill(clerk->pid, SIGINT);
}

void clerks_dismiss_page(struct clerks *clerks, const char *page) {
    LIST_EACH (clerk, &clerks->all) {
        if (is_of_page((*clerk)->name, page)) dismiss(*clerk);
    }
    char **place = &clerks->departed[clerks->departures++ % CLERK_LIMIT];
    free(*place);
    *place = memory_copy_text(page);
}

static void forget(struct clerk *clerk) {
    close_lines(clerk->lines);
    free(clerk->name);
    free(clerk);
}

void clerks_sweep(struct clerks *clerks) {
    size_t kept = 0;
    LIST_EACH (each, &clerks->all) {
        struct clerk *clerk = *each;
        if (!clerk->is_engaged && clock_steady_ms() - clerk->heard_ms > PAGE_SILENCE_MS)
            dismiss(clerk);
        if (!clerk->is_engaged && waitpid(clerk->pid, NULL, WNOHANG) != 0) {
            forget(clerk);
        } else {
            clerks->all.items[kept++] = clerk;
        }
    }
    clerks->all.count = kept;
}

void clerks_close(struct clerks *clerks) {
    LIST_EACH (clerk, &clerks->all) dismiss(*clerk);
    LIST_EACH (clerk, &clerks->all) {
        TEMP_FAILURE_RETRY(waitpid((*clerk)->pid, NULL, 0));
        forget(*clerk);
    }
    LIST_FREE(&clerks->all);
    for (size_t index = 0; index < CLERK_LIMIT; index++) free(clerks->departed[index]);
}

static void look_for_ending(struct clerk *clerk) {
    ssize_t count = recv(clerk->lines[LINE_CALLS], &clerk->status, 1, MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    clerk->is_working = false;
    if (count == 1) return;
    clerk->status = EXIT_FAILED;
    dismiss(clerk);
}

size_t clerk_read(struct clerk *clerk, enum piece_kind *kind, char *bytes, size_t room) {
    /* This comes first, so that all that was written before the ending is found below. */
    if (clerk->is_working) look_for_ending(clerk);
    for (int line = LINE_OUTPUT; line <= LINE_REMARKS; line++) {
        ssize_t count = recv(clerk->lines[line], bytes, room, MSG_DONTWAIT);
        *kind = line == LINE_OUTPUT ? PIECE_OUTPUT : PIECE_REMARK;
        if (count > 0) return (size_t)count;
    }
    if (clerk->is_working) return 0;
    *kind = PIECE_ENDING;
    *bytes = clerk->status;
    return 1;
}

void clerk_watch(const struct clerk *clerk, struct poll_list *watched) {
    for (int line = LINE_OUTPUT; line < LINE_END; line++) {
        LIST_PUSH(watched, (struct pollfd){.fd = clerk->lines[line], .events = POLLIN});
    }
}

void clerk_release(struct clerk *clerk) {
    if (clerk->is_working) dismiss(clerk);
    clerk->is_engaged = false;
}
