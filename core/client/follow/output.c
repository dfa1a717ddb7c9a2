#include "core/client/follow/output.h"

#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "core/client/ask.h"
#include "core/client/console.h"
#include "storage/outlet/destination.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_output(const char *name) {
    return !*name || strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0 ||
           strcmp(name, "/dev/fd/1") == 0 || strcmp(name, "/proc/self/fd/1") == 0;
}

/* Such a name may lead to a regular file, but means the caller's descriptor and not that file. */
static bool names_a_descriptor(const char *name) {
    return strcmp(name, "/dev/stderr") == 0 ||
           slice_starts_with(slice_of_text(name), slice_of_text("/dev/fd/")) ||
           slice_starts_with(slice_of_text(name), slice_of_text("/proc/self/fd/"));
}

static bool is_stream(const char *path) {
    struct stat facts;
    if (stat(path, &facts) < 0) return false;
    if (S_ISREG(facts.st_mode)) return names_a_descriptor(path);
    return S_ISCHR(facts.st_mode) || S_ISFIFO(facts.st_mode);
}

bool output_check_format(const struct output_shape *shape, const char *name, struct error *err) {
    struct output_shape settled;
    return output_shape_settle(shape, name ? name : "", &settled, err);
}

bool output_resolve(const char *name, const char *run_id, const char *home,
                    const struct text_list *protected_paths, struct arena *arena,
                    struct run_output *output, struct error *err) {
    *output = (struct run_output){.name = "", .path = "", .draft = "", .delivery = ""};
    if (!name || (*name && is_standard_output(name))) return true;
    output->name = name;
    if (is_stream(name)) {
        return access(name, W_OK) == 0 || error_set_errno(err, "cannot write to %s", name);
    }

    /* Runs in two homes can have one id and one destination. */
    const char *unique = arena_format(arena, "%s-%d", run_id, (int)getpid());
    struct destination destination;
    if (!destination_resolve(name, unique, protected_paths, arena, &destination, err)) return false;
    if (file_lies_within(destination.path, home) || file_lies_within(home, destination.path)) {
        return error_set(err, "-o %s would write where darn keeps its runs, in %s; choose another",
                         name, home);
    }
    *output =
        (struct run_output){name, destination.path, destination.draft, destination.is_folder, ""};
    return true;
}

static bool copy_result(struct session *session, int descriptor, const char *name) {
    struct read_request request = {.file = RUN_FILE_RESULT};
    for (;;) {
        struct slice rows;
        if (interrupt_is_requested()) return error_set(&session->err, "interrupted");
        if (!ask_lines(session, &request, &rows)) return false;
        if (rows.size == 0) return true;
        if (!console_write(descriptor, name, rows, &session->err)) return session_fail(session);
    }
}

static bool copy_result_to_path(struct session *session, const char *path, const char *name) {
    int descriptor = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        error_format_errno(&session->err, "cannot write to %s", name);
        return session_fail(session);
    }
    bool copied = copy_result(session, descriptor, name);
    close(descriptor);
    return copied;
}

static bool copy_result_to_standard_output(struct session *session) {
    bool is_awaited = session->awaited.run == session->run;
    return copy_result(session, is_awaited ? session->awaited.descriptor : STDOUT_FILENO,
                       "standard output");
}

bool output_deliver(struct session *session, const struct run *run) {
    if (run->output.path[0]) return true;
    const char *name = run->output.name;
    if (is_standard_output(name)) return copy_result_to_standard_output(session);

    const char *path = name[0] == '/'
                           ? name
                           : arena_format(&session->arena, "%s/%s", run->settings.directory, name);
    if (is_stream(path)) return copy_result_to_path(session, path, name);
    /* A pipe such as /dev/fd/63 ends with the command that started the run. */
    session_remark(
        session,
        arena_format(&session->arena, "%s is gone, so the result goes to standard output", name));
    return copy_result_to_standard_output(session);
}
