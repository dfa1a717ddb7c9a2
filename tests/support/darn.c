#include "tests/support/darn.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/list.h"
#include "tests/support/cap.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, LEAVING_MS = 10000, LONGEST_PAUSE_MS = 50, CHILD_LIMIT = 64 };

#define REPORT_PREFIX ".sanitizer"

struct background {
    const char *text;
    pid_t process;
    int input; /* -1 once closed. */
    int out;
    int err;
    bool ended;
    int status;
};

DEFINE_LIST(background_list, struct background *);

/* Criterion gives each test its own process, and so its own copy of these. */
static struct arena arena;
static struct background_list commands;
static struct background *sweeper;
static const char *capping = ""; /* Shell commands that come before each. */

const char *expand_list(const char *format, va_list values) {
    char *text = NULL;
    cr_assert(vasprintf(&text, format, values) >= 0);
    const char *copy = arena_copy_text(&arena, text);
    free(text);
    return copy;
}

/* "" if the file has gone. */
static const char *contents_of(const char *path) {
    struct buffer bytes = {0};
    struct error err;
    const char *text = file_read(path, &bytes, &err) ? buffer_text(&bytes) : "";
    text = arena_copy_text(&arena, text);
    buffer_free(&bytes);
    return text;
}

/* Processes */

bool process_has_ended(pid_t process) {
    const char *name_end =
        strrchr(contents_of(arena_format(&arena, "/proc/%d/stat", process)), ')');
    return !name_end || name_end[2] == 'Z' || name_end[2] == 'X';
}

size_t process_children(pid_t parent, pid_t *children, size_t limit) {
    const char *list =
        contents_of(arena_format(&arena, "/proc/%d/task/%d/children", parent, parent));
    size_t count = 0;
    for (char *end; count < limit; list = end) {
        pid_t child = (pid_t)strtol(list, &end, 10);
        if (end == list) break;
        if (!process_has_ended(child)) children[count++] = child;
    }
    return count;
}

/* Orphans become the test's children, so having no child means having no descendant. */
bool darn_is_idle(void) {
    int status;
    pid_t process;
    while ((process = waitpid(-1, &status, WNOHANG)) > 0) {
        LIST_EACH (entry, &commands) {
            struct background *command = *entry;
            if (command->ended || command->process != process) continue;
            command->ended = true;
            command->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
    }
    return process < 0;
}

/* Ends what is left, and appends a line for each process. */
static void end_survivors(struct buffer *complaint) {
    uint64_t deadline_ms = clock_steady_ms() + LEAVING_MS;
    while (!darn_is_idle() && clock_steady_ms() < deadline_ms) poll(NULL, 0, 2);
    for (pid_t survivors[CHILD_LIMIT]; !darn_is_idle(); poll(NULL, 0, 10)) {
        size_t count = process_children(getpid(), survivors, COUNT_OF(survivors));
        for (size_t i = 0; i < count; i++) {
            const char *name = contents_of(arena_format(&arena, "/proc/%d/comm", survivors[i]));
            buffer_format(complaint, "process %d outlived the test: %s", survivors[i], name);
            kill(survivors[i], SIGKILL);
        }
    }
}

/* Sanitizers */

/* A process that is killed during its leak check leaves warnings, which are no report. */
static const char *take_reports(void) {
    const char *reports = "";
    glob_t found = {0};
    glob(scratch_path(REPORT_PREFIX ".*"), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *text = contents_of(found.gl_pathv[i]);
        if (!strstr(text, "ERROR: ") && !strstr(text, "runtime error")) continue;
        reports = arena_format(&arena, "%s%s", reports, text);
        unlink(found.gl_pathv[i]);
    }
    globfree(&found);
    return reports;
}

/* Setting up */

static void put_on_path(const char *variable) {
    const char *program = getenv(variable);
    cr_assert(program, "%s is not set; run these tests with: make test-e2e", variable);
    const char *folder = dirname((char *)arena_copy_text(&arena, program));
    setenv("PATH", arena_format(&arena, "%s:%s", folder, getenv("PATH")), true);
}

/* The cap that commands inherit has room for ASan's shadow, and so is none for this build. */
void darn_cap(unsigned megabytes, unsigned seconds) {
    if (!*capping) put_on_path("DARN_RELEASE");
    capping = arena_format(&arena, "ulimit -S -d %u; ulimit -S -t %u; ", megabytes << 10, seconds);
}

void darn_use_release(void) {
    darn_cap(USUAL_CAP_MEGABYTES, USUAL_CAP_SECONDS);
}

/* It must be nobody's child before the test begins to adopt orphans. */
static void start_sweeper(void) {
    sweeper = shell_start("exec setsid --fork \"$DARN_SOURCE/tests/support/sweep\" '%s'",
                          scratch_folder());
    WAIT_UNTIL(darn_has_ended(sweeper));
    cr_assert(sweeper->status == 0, "%s", darn_err(sweeper));
    setenv("DARN_TEST", scratch_folder(), true);
}

void darn_setup(void) {
    scratch_enter();
    put_on_path("DARN");
    start_sweeper();
    unsetenv("DARN_HOME");
    setenv("LC_ALL", "C", true);
    /* UBSan's trap reaches the log through handle_sigill. Built with messages, it ignores log_path
     * beside ASan, but its abort gets there through handle_abort, as a failed assertion does. */
    const char *log = scratch_path(REPORT_PREFIX);
    setenv("ASAN_OPTIONS", arena_format(&arena, "handle_abort=1:handle_sigill=1:log_path=%s", log),
           true);
    setenv("UBSAN_OPTIONS", arena_format(&arena, "abort_on_error=1:log_path=%s", log), true);
    signal(SIGPIPE, SIG_IGN);
    cr_assert(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
}

void darn_teardown(void) {
    struct buffer complaint = {0};
    end_survivors(&complaint);
    buffer_append_text(&complaint, take_reports());
    scratch_remove();
    if (sweeper) darn_type(sweeper, "\n");
    sweeper = NULL;
    capping = "";
    commands = (struct background_list){0};
    arena_free(&arena);
    if (complaint.size == 0) return;
    /* Criterion has passed the test by now, and only a crash still fails the run. */
    fprintf(stderr, "%s/%s: %s", criterion_current_suite->name, criterion_current_test->name,
            buffer_text(&complaint));
    abort();
}

void forget_variables(const char *pattern) {
    for (char **entry = environ; *entry;) {
        const char *name = arena_copy(&arena, (struct slice){*entry, strcspn(*entry, "=")}).data;
        if (fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
            unsetenv(name);
        } else {
            entry++;
        }
    }
}

void darn_copy(const char *paths) {
    shell("cd \"$DARN_SOURCE\" && cp -R %s '%s'", paths, scratch_folder());
}

void patience_spend(struct patience *patience, const char *awaited) {
    if (!patience->start_ms) patience->start_ms = clock_steady_ms();
    uint64_t waited_ms = clock_steady_ms() - patience->start_ms;
    if (waited_ms > PATIENCE_MS) cr_assert_fail("gave up on: %s\n%s", awaited, take_reports());
    uint64_t pause_ms = 1 + waited_ms / 16;
    poll(NULL, 0, pause_ms < LONGEST_PAUSE_MS ? (int)pause_ms : LONGEST_PAUSE_MS);
}

/* Commands in the background */

/* A session of its own keeps the command from the terminal that runs the tests. */
static void spawn(struct background *command, int input) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, command->out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, command->err, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

    const char *arguments[] = {"sh", "-c", arena_format(&arena, "%s%s", capping, command->text),
                               NULL};
    int status =
        posix_spawn(&command->process, "/bin/sh", &files, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    cr_assert(status == 0, "cannot start %s: %s", command->text, strerror(status));
}

static int open_capture(void) {
    int capture = memfd_create("capture", MFD_CLOEXEC);
    cr_assert(capture >= 0 && fcntl(capture, F_SETFL, O_APPEND) == 0);
    return capture;
}

static const char *captured(int capture) {
    return contents_of(arena_format(&arena, "/proc/self/fd/%d", capture));
}

struct background *shell_start(const char *command, ...) {
    int input[2];
    cr_assert(pipe2(input, O_CLOEXEC) == 0);
    struct background *started = arena_allocate(&arena, sizeof *started);
    *started = (struct background){
        .text = EXPANDED(command), .input = input[1], .out = open_capture(), .err = open_capture()};
    spawn(started, input[0]);
    close(input[0]);
    LIST_PUSH_IN(&arena, &commands, started);
    return started;
}

struct background *darn_start(const char *arguments, ...) {
    return shell_start("exec darn %s", EXPANDED(arguments));
}

/* A command may end without reading, which its status and output then show. */
void darn_type(struct background *command, const char *text) {
    file_write_all(command->input, slice_of_text(text));
}

void darn_close_input(struct background *command) {
    if (command->input >= 0) close(command->input);
    command->input = -1;
}

void darn_signal(struct background *command, int signal) {
    if (!darn_has_ended(command)) kill(-command->process, signal);
}

const char *darn_out(struct background *command) {
    return captured(command->out);
}

const char *darn_err(struct background *command) {
    return captured(command->err);
}

bool darn_has_ended(struct background *command) {
    darn_is_idle();
    return command->ended;
}

struct ending darn_finish(struct background *command, int status) {
    darn_close_input(command);
    for (struct patience patience = {0}; !darn_has_ended(command);) {
        patience_spend(&patience, command->text);
    }
    struct ending ending = {command->status, darn_out(command), darn_err(command)};
    close(command->out);
    close(command->err);
    const char *reports = take_reports();
    cr_assert(!*reports, "during: %s\n%s%s", command->text, ending.err, reports);
    cr_assert(status == ANY_STATUS || ending.status == status,
              "%s\nexited with %d, not %d\nout: <%.2000s>\nerr: <%.4000s>", command->text,
              ending.status, status, ending.out, ending.err);
    return ending;
}

/* Commands in the foreground */

struct ending darn(int status, const char *arguments, ...) {
    return darn_finish(darn_start("%s", EXPANDED(arguments)), status);
}

struct ending darn_fed(const char *input, int status, const char *arguments, ...) {
    struct background *command = darn_start("%s", EXPANDED(arguments));
    darn_type(command, input);
    return darn_finish(command, status);
}

static const char *without_last_newline(const char *text) {
    size_t size = strlen(text);
    if (size && text[size - 1] == '\n') size--;
    return arena_copy(&arena, (struct slice){text, size}).data;
}

const char *shell(const char *command, ...) {
    return without_last_newline(darn_finish(shell_start("%s", EXPANDED(command)), 0).out);
}

long shell_number(const char *command, ...) {
    return expect_integer(shell("%s", EXPANDED(command)));
}

const char *darn_json(const char *arguments, const char *filter, ...) {
    struct ending report = darn(ANY_STATUS, "%s --json", arguments);
    cr_assert(*report.out, "darn %s --json printed nothing; err: <%s>", arguments, report.err);
    struct background *jq = shell_start("exec jq -cr '%s'", EXPANDED(filter));
    darn_type(jq, report.out);
    return without_last_newline(darn_finish(jq, 0).out);
}

long darn_number(const char *arguments, const char *filter, ...) {
    return expect_integer(darn_json(arguments, "%s", EXPANDED(filter)));
}

void darn_await_json(const char *arguments, const char *filter, const char *expected) {
    const char *text;
    for (struct patience patience = {0};
         strcmp(text = darn_json(arguments, "%s", filter), expected) != 0;)
        patience_spend(&patience,
                       arena_format(&arena, "%s is <%s>, not <%s>", filter, text, expected));
}
