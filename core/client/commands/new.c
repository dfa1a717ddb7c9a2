#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/shell.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"

#include <unistd.h>

static bool check_is_absent(const char *path, struct error *err) {
    return access(path, F_OK) != 0 ||
           error_set(err, "%s exists; name another file, as in: darn new other.lua", path);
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
    if (!check_is_absent(path, &session->err) ||
        !file_create(path, (struct slice){starter->data, starter->size}, &session->err)) {
        return session_complain(session);
    }
    console_say("wrote %s; try it with: darn run %s FILE", path, shell_path(path, &session->arena));
    return EXIT_DONE;
}
