#include "core/client/view/help.h"

#include "core/client/commands/commands.h"

enum exit_status command_help(struct session *session, const struct arguments *arguments) {
    if (arguments->operands.count == 0) {
        help_append_overview(&session->report);
        return session_conclude(session);
    }
    const struct command *command =
        arguments_find_command(arguments->operands.items[0], &session->err);
    if (!command) return session_complain(session);
    help_append_command(&session->report, command);
    return session_conclude(session);
}
