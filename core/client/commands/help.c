#include "core/client/view/help.h"
#include "core/client/commands/commands.h"
#include "core/client/view/manual.h"

static enum exit_status print_as(struct session *session, const char *form) {
    if (strcmp(form, "man") == 0) {
        manual_append_page(&session->report);
    } else if (strcmp(form, "bash") == 0) {
        manual_append_bash_completion(&session->report);
    } else if (strcmp(form, "zsh") == 0) {
        manual_append_zsh_completion(&session->report);
    } else {
        error_format(&session->err, "--as must be man, bash or zsh, not '%s'", form);
        return session_complain(session);
    }
    return session_conclude(session);
}

enum exit_status command_help(struct session *session, const struct arguments *arguments) {
    const char *form = arguments_text(arguments, OPTION_HELP_FORM);
    if (form) return print_as(session, form);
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
