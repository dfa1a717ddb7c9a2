#include "core/client/session.h"

#include "core/client/console.h"
#include "core/client/home.h"
#include "core/client/interrupt.h"

#include <inttypes.h>
#include <unistd.h>

void session_end_command(struct session *session) {
    arena_free(&session->arena);
    buffer_free(&session->report);
    *session = (struct session){.fronts = session->fronts,
                                .run = session->run,
                                .attachment = session->attachment,
                                .awaited = session->awaited};
}

void session_close(struct session *session) {
    session_end_command(session);
    session_switch(session, 0);
}

void session_leave(struct session *session) {
    if (session->attachment.channel) attach_leave(&session->attachment);
    session->attachment = (struct attachment){0};
}

void session_switch(struct session *session, uint64_t run) {
    if (run != session->run) session_leave(session);
    session->run = run;
    session->wanted_run = NULL;
}

bool session_find_run(struct session *session, const char *home, uint64_t *run) {
    const char *wanted = session->wanted_run;
    if (!wanted && session->run) wanted = arena_format(&session->arena, "%" PRIu64, session->run);
    return home_find_run(home, wanted, &session->arena, run, &session->err);
}

bool session_attach(struct session *session) {
    if (session->attachment.channel && !session->wanted_run) return true;

    struct arena *arena = &session->arena;
    const char *home;
    uint64_t run;
    if (!home_open(arena, &home, &session->err)) return false;
    if (!session_find_run(session, home, &run)) return false;
    session_switch(session, run);
    if (session->attachment.channel) return true;

    struct attachment attachment;
    if (!attach_to_run(home_run_folder(home, run, arena), &attachment, &session->err)) {
        error_format_prefix(&session->err, "run %" PRIu64, run);
        return session_fail(session);
    }
    session->attachment = attachment;
    return true;
}

const char *session_master_address(struct session *session) {
    return session->attachment.address;
}

static bool is_on_newest_run(struct session *session) {
    const char *home;
    uint64_t newest;
    struct error ignored;
    return home_open(&session->arena, &home, &ignored) &&
           home_find_run(home, NULL, &session->arena, &newest, &ignored) && newest == session->run;
}

const char *session_run_option(struct session *session) {
    if (isatty(STDERR_FILENO) && is_on_newest_run(session)) return "";
    return arena_format(&session->arena, " --run %" PRIu64, session->run);
}

bool session_print(struct session *session) {
    struct slice report = buffer_slice(&session->report);
    session->report.size = 0;
    return console_write(STDOUT_FILENO, "standard output", report, &session->err) ||
           session_fail(session);
}

void session_show(struct session *session) {
    console_show(buffer_slice(&session->report));
    session->report.size = 0;
}

void session_remark(const struct session *session, const char *text) {
    if (*text && !session->wants_json) console_say("%s", text);
}

enum exit_status session_complain(struct session *session) {
    /* What goes wrong after an interrupt is its consequence, and no news to the user. */
    if (interrupt_is_requested()) return EXIT_INTERRUPTED;
    if (session->err.message[0]) console_say("darn: %s", session->err.message);
    return session->has_failed ? EXIT_FAILED : EXIT_REFUSED;
}

enum exit_status session_conclude(struct session *session) {
    return session_print(session) ? EXIT_DONE : session_complain(session);
}
