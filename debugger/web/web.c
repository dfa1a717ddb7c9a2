#include "debugger/web/web.h"

#include "core/base/interrupt.h"
#include "core/client/console.h"
#include "debugger/web/server.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

/* A `*port` of 0 becomes a free one. */
static int listen_on_loopback(uint64_t *port, struct error *err) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    error_format_errno(err, "cannot listen on port %" PRIu64, *port);
    if (*port) error_format(err, "%s; without --port, darn picks a free one", err->message);
    if (listener >= 0) close(listener);
    return -1;
}

/* Fails now if the run or its master cannot be found. A page that names no run opens the newest. */
static bool choose_run(struct session *session, const struct arguments *arguments, uint64_t *run) {
    struct run_place place = {0};
    struct runs_reply runs = {0};
    bool ok = venue_choose(&session->venue, arguments_text(arguments, OPTION_MASTER),
                           arguments_text(arguments, OPTION_SECRET_FILE), &session->err) &&
              (session->wanted_run ? session_find_run(session, &place)
                                   : session_consult(session, MESSAGE_LIST_RUNS, NULL, &runs));
    *run = place.id;
    venue_hang_up(&session->venue);
    session->wanted_run = NULL;
    return ok;
}

static bool announce(struct session *session, uint64_t port, const struct guard *guard,
                     uint64_t run) {
    buffer_format(&session->report, "http://127.0.0.1:%" PRIu64 "/%s/", port, guard->token);
    if (run) buffer_format(&session->report, "?run=%" PRIu64, run);
    buffer_append_byte(&session->report, '\n');
    if (!session_print(session)) return false;
    console_say("open this in a browser, and share it with nobody, since it can run code; "
                "Ctrl-C ends it");
    return true;
}

enum exit_status web_main(struct session *session, const struct arguments *arguments) {
    uint64_t port = 0, run;
    if (!arguments_count(arguments, OPTION_PORT, 0, UINT16_MAX, &port, &session->err) ||
        !choose_run(session, arguments, &run)) {
        return session_complain(session);
    }
    struct guard guard = guard_make();
    struct clerks clerks = {.session = session};
    int listener = listen_on_loopback(&port, &session->err);
    struct server *server =
        listener < 0 ? NULL : server_open(listener, &guard, &clerks, &session->err);
    if (!server) {
        session_fail(session);
        return session_complain(session);
    }
    bool is_announced = announce(session, port, &guard, run);
    while (is_announced && !interrupt_is_requested()) server_turn(server);
    server_close(server);
    clerks_close(&clerks);
    return is_announced ? EXIT_DONE : session_complain(session);
}
