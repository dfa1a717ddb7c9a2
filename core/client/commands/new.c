#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/shell.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool write_new_file(const char *path, struct slice text, struct error *err) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno == EEXIST) {
        return error_set(err, "%s exists; name another file, as in: darn new other.lua", path);
    }
    if (file < 0) return error_set_errno(err, "cannot make %s", path);
    bool is_written = file_write_all(file, text);
    if (close(file) == 0 && is_written) return true;
    error_format_errno(err, "cannot write %s", path);
    unlink(path);
    return false;
}

enum exit_status command_new(struct session *session, const struct arguments *arguments) {
    const struct embedded_file *starter = embedded_find("jobs/starter.lua");
    const char *path = arguments->operands.count ? arguments->operands.items[0] : "job.lua";
    if (!*basename(path)) {
        error_format(&session->err, "name a file, as in: darn new %sjob.lua",
                     shell_path(path, &session->arena));
        return session_complain(session);
    }
    if (!strchr(basename(path), '.')) path = arena_format(&session->arena, "%s.lua", path);
    if (!write_new_file(path, (struct slice){starter->data, starter->size}, &session->err)) {
        return session_complain(session);
    }
    console_say("wrote %s; try it with: darn run %s FILE", path, shell_path(path, &session->arena));
    return EXIT_DONE;
}
