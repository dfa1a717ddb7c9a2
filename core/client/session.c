#include "core/client/session.h"

#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/token.h"
#include "core/client/console.h"
#include "core/client/home.h"
#include "core/net/address.h"
#include "core/task/far/outpost.h"

#include <inttypes.h>
#include <unistd.h>

#define REMOTE_FOLDER "remote" /* In the home. It has a folder for each run's token. */
#define UNNAMED "unnamed:"     /* Before an id that darn, and not the user, has given to --run. */

enum { FAREWELL_PATIENCE_MS = 15000, RECONNECT_PATIENCE_MS = 5000 };

void session_end_command(struct session *session) {
    venue_hang_up(&session->venue);
    arena_free(&session->arena);
    buffer_free(&session->report);
    *session = (struct session){.fronts = session->fronts,
                                .venue = session->venue,
                                .run = session->run,
                                .named_run = session->named_run,
                                .attachment = session->attachment,
                                .awaited = session->awaited};
}

void session_close(struct session *session) {
    session_end_command(session);
    session_switch(session, 0);
    venue_free(&session->venue);
}

void session_hang_up(struct session *session) {
    outpost_close();
    channel_close(session->attachment.channel);
    free(session->attachment.address);
    session->attachment = (struct attachment){0};
}

void session_leave(struct session *session) {
    struct channel *channel = session->attachment.channel;
    if (channel && session_is_remote(session)) channel_set_patience(channel, FAREWELL_PATIENCE_MS);
    outpost_close();
    attach_leave(&session->attachment);
    session->attachment = (struct attachment){0};
}

void session_switch(struct session *session, uint64_t run) {
    if (run != session->run) session_leave(session);
    session->run = run;
    session->wanted_run = NULL;
}

bool session_consult(struct session *session, enum message_kind kind, const void *request,
                     void *reply) {
    return venue_ask(&session->venue, kind, request, &session->arena, reply, &session->has_failed,
                     &session->err);
}

bool session_find_run(struct session *session, struct run_place *place) {
    const char *wanted = session->wanted_run;
    bool is_named = wanted && !slice_starts_with(slice_of_text(wanted), slice_of_text(UNNAMED));
    if (wanted && !is_named) wanted += strlen(UNNAMED);
    if (!wanted && session->run) wanted = arena_format(&session->arena, "%" PRIu64, session->run);
    struct run_search search = {wanted != NULL, wanted};
    if (!session_consult(session, MESSAGE_FIND_RUN, &search, place)) return false;
    if (is_named) session->named_run = place->id;
    return true;
}

static bool attach_remotely(struct session *session, const char *address, uint64_t patience_ms,
                            bool *absent) {
    struct channel *channel = channel_connect_within(address, patience_ms, absent, &session->err);
    if (!channel) return false;
    channel_set_patience(channel, 0);
    session->attachment = (struct attachment){channel, memory_copy_text(address), 0};
    return true;
}

static bool attach_at(struct session *session, const struct run_place *place) {
    if (!session_is_remote(session))
        return attach_to_run(place->folder, &session->attachment, &session->err);
    const char *address = arena_format(&session->arena, "%s/%" PRIu64 "%s%s", session->venue.master,
                                       place->id, *place->token ? "/" : "", place->token);
    bool absent;
    return attach_remotely(session, address, 0, &absent);
}

bool session_attach(struct session *session) {
    if (session->attachment.channel && !session->wanted_run) return true;
    struct run_place place;
    if (!session_find_run(session, &place)) return false;
    session_switch(session, place.id);
    if (session->attachment.channel || attach_at(session, &place)) return true;
    error_format_prefix(&session->err, "run %" PRIu64, place.id);
    return session_fail(session);
}

bool session_attach_again(struct session *session, const char *address, bool *absent) {
    *absent = false;
    venue_hang_up(&session->venue);
    return session_is_remote(session)
               ? attach_remotely(session, address, RECONNECT_PATIENCE_MS, absent)
               : session_attach(session);
}

const char *session_master_address(struct session *session) {
    return session->attachment.address;
}

bool session_own_folder(struct session *session, const char **folder) {
    struct arena *arena = &session->arena;
    struct error *err = &session->err;
    const char *home;
    struct address master;
    if (!session_attach(session) || !home_create(arena, &home, err)) return false;
    *folder = home_run_folder(home, session->run, arena);
    if (!session_is_remote(session)) return true;
    if (!address_parse(session_master_address(session), &master, err)) return false;
    const char *parent = arena_format(arena, "%s/" REMOTE_FOLDER, home);
    *folder = arena_format(arena, "%s/%s", parent, master.token);
    return (token_is_valid(master.token) || error_set(err, "the run's summary is unreadable")) &&
           file_make_folder(parent, err) && file_make_folder(*folder, err);
}

void session_forget_run(struct session *session, const struct run_place *place) {
    const char *home;
    struct error ignored; /* It costs only space. */
    if (!token_is_valid(place->token) || !home_open(&session->arena, &home, &ignored) || !home)
        return;
    file_remove_tree(arena_format(&session->arena, "%s/" REMOTE_FOLDER "/%s", home, place->token),
                     &ignored);
}

bool session_open_outpost(struct session *session) {
    const char *folder;
    if (!session_attach(session)) return false;
    if (!session_is_remote(session) || outpost_is_open()) return true;
    if (!session_own_folder(session, &folder)) return false;
    outpost_open(session_master_address(session), folder, RECONNECT_PATIENCE_MS);
    return true;
}

static bool is_on_newest_run(struct session *session) {
    const char *home;
    uint64_t newest;
    struct error ignored;
    return home_open(&session->arena, &home, &ignored) &&
           home_find_run(home, NULL, &session->arena, &newest, &ignored) && newest == session->run;
}

const char *session_run_option(struct session *session) {
    struct arena *arena = &session->arena;
    if (!session_is_remote(session) && isatty(STDERR_FILENO) && is_on_newest_run(session))
        return "";
    return arena_format(arena, "%s --run %" PRIu64, venue_options(&session->venue, arena),
                        session->run);
}

const char *session_run_for_child(struct session *session) {
    return arena_format(&session->arena, "%s%" PRIu64,
                        session->run == session->named_run ? "" : UNNAMED, session->run);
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
