#include "lua/inspection/inspect.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "core/base/isolation.h"
#include "lua/inspection/examine.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* The child times itself, and names the line. This is for code that no hook can stop. */
    KILL_GRACE_MS = 1000,
    POLL_LIMIT_MS = 60000,
    READ_BYTES = 64 << 10,
};

/* What the child sends back. */
struct findings {
    const char *error; /* "" on success. */
    struct version version;
    struct slice items;
};
DEFINE_SCHEMA(findings, FIELD(findings, error), FIELD_STRUCT_OF(findings, version, version),
              FIELD(findings, items));

bool inspect_read_job(const char *path, const char *directory, struct arena *arena,
                      struct source_file *job, struct error *err) {
    const char *absolute =
        *path == '/' ? arena_copy_text(arena, path) : arena_format(arena, "%s/%s", directory, path);
    struct stat facts;
    /* It may be the input, given in the job's place. */
    if (stat(absolute, &facts) == 0 && !examine_check_size(path, (uint64_t)facts.st_size, err))
        return false;
    struct buffer text = {0};
    bool is_read = file_read(absolute, &text, err);
    *job = (struct source_file){
        .name = arena_copy_text(arena, path),
        .module = "",
        .path = absolute,
        .text = arena_copy(arena, buffer_slice(&text)),
    };
    buffer_free(&text);
    return is_read;
}

static _Noreturn void run_child(const struct version *version, const struct settings *settings,
                                const struct slice *rehearsal, int pipe_end) {
    int output = fcntl(pipe_end, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct arena arena = {0};
    struct buffer items = {0};
    struct findings findings = {0};
    struct error err;
    schema_copy(&version_schema, version, &arena, &findings.version);
    settings_apply_environment(settings, "master");
    if (isolation_enter(settings->directory, &err) &&
        examine_job(&findings.version, settings, rehearsal, &arena, &items, &err)) {
        findings.items = buffer_slice(&items);
    } else {
        findings = (struct findings){.error = err.message};
    }
    struct buffer report = {0};
    schema_encode(&findings_schema, &findings, &report);
    _exit(file_write_all(output, buffer_slice(&report)) ? 0 : 1);
}

/* Reads to the end of `input`. False if the time runs out or the user interrupts first. */
static bool read_report(int input, uint64_t timeout_ms, struct buffer *report) {
    uint64_t start_ms = clock_steady_ms();
    uint64_t limit_ms = timeout_ms ? EXAMINE_LOAD_LIMIT * timeout_ms + KILL_GRACE_MS : UINT64_MAX;
    for (uint64_t spent_ms = 0; spent_ms < limit_ms; spent_ms = clock_steady_ms() - start_ms) {
        if (interrupt_is_requested()) return false;
        uint64_t left_ms = limit_ms - spent_ms;
        struct pollfd readable = {.fd = input, .events = POLLIN};
        if (poll(&readable, 1, left_ms < POLL_LIMIT_MS ? (int)left_ms : POLL_LIMIT_MS) <= 0)
            continue;
        ssize_t size = read(input, buffer_reserve(report, READ_BYTES), READ_BYTES);
        if (size == 0 || (size < 0 && errno != EINTR)) return true;
        if (size > 0) report->size += (size_t)size;
    }
    return false;
}

static bool await_child(pid_t child, int input, const char *job, const struct settings *settings,
                        struct buffer *report, struct error *err) {
    bool is_in_time = read_report(input, settings->timeout_ms, report);
    if (!is_in_time) kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (interrupt_is_requested()) return error_set(err, "interrupted while loading %s", job);
    if (!is_in_time) {
        return error_set(err,
                         "%s: timed out after %.10gs while loading; look for a slow pattern or "
                         "command outside its functions, or raise --timeout",
                         job, (double)settings->timeout_ms / 1000);
    }
    if (WIFSIGNALED(status)) {
        return error_set(err, "%s: crashed while loading (%s); check the C modules that it uses",
                         job, strsignal(WTERMSIG(status)));
    }
    if (WEXITSTATUS(status) != 0 || report->size == 0) {
        return error_set(err,
                         "%s: ended its process with status %d while loading; check the C modules "
                         "that it uses",
                         job, WEXITSTATUS(status));
    }
    return true;
}

static bool examine_in_child(const struct version *version, const struct settings *settings,
                             const struct slice *rehearsal, struct buffer *report,
                             struct error *err) {
    const char *job = version->files.items[0].name;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return error_set_errno(err, "making a pipe to load %s", job);
    fflush(NULL); /* A child that calls exit() would write what is buffered a second time. */
    pid_t child = fork();
    if (child == 0) run_child(version, settings, rehearsal, ends[1]);
    bool is_started = child > 0 || error_set_errno(err, "starting a process to load %s", job);
    close(ends[1]);
    bool has_report = is_started && await_child(child, ends[0], job, settings, report, err);
    close(ends[0]);
    return has_report;
}

bool inspect_job(struct version *version, const struct settings *settings,
                 const struct slice *rehearsal, struct arena *arena, struct slice *items,
                 struct error *err) {
    struct buffer report = {0};
    struct findings findings;
    bool has_findings =
        examine_in_child(version, settings, rehearsal, &report, err) &&
        schema_decode(&findings_schema, buffer_slice(&report), arena, &findings, err);
    buffer_free(&report);
    if (!has_findings) return false;
    if (*findings.error) return error_set(err, "%s", findings.error);
    *version = findings.version;
    *items = findings.items;
    return true;
}
