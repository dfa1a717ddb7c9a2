#include "debugger/web/server.h"

#include "core/base/clock.h"
#include "core/base/embedded.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "debugger/web/libmicrohttpd.h"

#include <arpa/inet.h>
#include <sys/param.h>
#include <sys/queue.h>

#define PAGE_FOLDER "debugger/web/page/"
#define PLAIN_TEXT "text/plain; charset=utf-8"

enum { TURN_MS = 1000, BEAT_MS = 2000, PIECE_HEAD_BYTES = 5, PIECE_BYTES = 64 << 10 };
enum { CONNECTION_LIMIT = 256, CONNECTION_SILENCE_SECONDS = 60 };

static const char *const HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    /* Under "no-referrer" a browser may give the page's own requests no origin. */
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static const char *const MEDIA_TYPES[][2] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

/* A request that the guard has admitted, and its reply. */
struct exchange {
    struct MHD_Connection *connection;
    size_t route_offset; /* In its path. */
    struct buffer body;
    bool is_too_large;
    struct clerk *clerk; /* Until the ending has been read. */
    uint64_t wrote_ms;
    bool is_suspended;
    TAILQ_ENTRY(exchange) among_all;
};

struct server {
    struct MHD_Daemon *daemon;
    const struct guard *guard;
    struct clerks *clerks;
    TAILQ_HEAD(, exchange) exchanges;
};

/* Replies */

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, const char *type,
                             struct MHD_Response *response) {
    if (!response) return MHD_NO;
    libmicrohttpd.MHD_add_response_header(response, "Content-Type", type);
    for (size_t index = 0; index < COUNT_OF(HEADERS); index++) {
        libmicrohttpd.MHD_add_response_header(response, HEADERS[index][0], HEADERS[index][1]);
    }
    enum MHD_Result result = libmicrohttpd.MHD_queue_response(connection, status, response);
    libmicrohttpd.MHD_destroy_response(response);
    return result;
}

static struct MHD_Response *response_of(struct slice bytes) {
    return libmicrohttpd.MHD_create_response_from_buffer(bytes.size, (void *)bytes.data,
                                                         MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result reply_with_text(struct MHD_Connection *connection, unsigned status,
                                       const char *text) {
    return reply(connection, status, PLAIN_TEXT, response_of(slice_of_text(text)));
}

static enum MHD_Result reply_with_file(struct MHD_Connection *connection, const char *name) {
    char *path = memory_format(PAGE_FOLDER "%s", *name ? name : "index.html");
    const struct embedded_file *file = embedded_find(path);
    free(path);
    for (size_t index = 0; file && index < COUNT_OF(MEDIA_TYPES); index++) {
        if (strcmp(strrchr(file->path, '.'), MEDIA_TYPES[index][0]) != 0) continue;
        return reply(connection, MHD_HTTP_OK, MEDIA_TYPES[index][1],
                     response_of((struct slice){file->data, file->size}));
    }
    return reply_with_text(connection, MHD_HTTP_NOT_FOUND, "There is no such file.\n");
}

/* Calls */

static void release_clerk(struct exchange *exchange) {
    if (exchange->clerk) clerk_release(exchange->clerk);
    exchange->clerk = NULL;
}

/* The clerk is read only when the page can take more, so nothing piles up here. */
static ssize_t give_piece(void *context, uint64_t position, char *piece, size_t room) {
    (void)position;
    struct exchange *exchange = context;
    if (!exchange->clerk) return MHD_CONTENT_READER_END_OF_STREAM;
    enum piece_kind kind;
    size_t size =
        clerk_read(exchange->clerk, &kind, piece + PIECE_HEAD_BYTES, room - PIECE_HEAD_BYTES);
    if (size == 0 && clock_steady_ms() - exchange->wrote_ms < BEAT_MS) {
        libmicrohttpd.MHD_suspend_connection(exchange->connection);
        exchange->is_suspended = true;
        return 0;
    }
    if (size == 0) kind = PIECE_OUTPUT;
    if (kind == PIECE_ENDING) release_clerk(exchange);
    exchange->wrote_ms = clock_steady_ms();
    piece[0] = (char)kind;
    memcpy(piece + 1, &(uint32_t){htonl((uint32_t)size)}, sizeof(uint32_t));
    return (ssize_t)(PIECE_HEAD_BYTES + size);
}

static enum MHD_Result begin_call(struct server *server, struct exchange *exchange,
                                  const char *name) {
    struct MHD_Connection *connection = exchange->connection;
    struct error err;
    if (exchange->is_too_large) {
        error_format(&err, "the page cannot send more than %d MB at once", CALL_LIMIT_BYTES >> 20);
        return reply_with_text(connection, MHD_HTTP_CONTENT_TOO_LARGE, err.message);
    }
    exchange->clerk = clerks_engage(server->clerks, name, buffer_slice(&exchange->body), &err);
    if (!exchange->clerk) return reply_with_text(connection, MHD_HTTP_CONFLICT, err.message);
    exchange->wrote_ms = clock_steady_ms();
    return reply(connection, MHD_HTTP_OK, "application/octet-stream",
                 libmicrohttpd.MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PIECE_BYTES,
                                                                 give_piece, exchange, NULL));
}

/* Requests */

static enum MHD_Result carry_out(struct server *server, struct exchange *exchange,
                                 const char *route) {
    const char *name;
    if ((name = text_after(route, "call/"))) return begin_call(server, exchange, name);
    if ((name = text_after(route, "interrupt/"))) {
        clerks_interrupt(server->clerks, name);
    } else if ((name = text_after(route, "leave/"))) {
        clerks_dismiss_page(server->clerks, name);
    }
    return name ? reply_with_text(exchange->connection, MHD_HTTP_NO_CONTENT, "")
                : reply_with_text(exchange->connection, MHD_HTTP_NOT_FOUND, "No such request.\n");
}

static const char *header_of(struct MHD_Connection *connection, const char *name) {
    return libmicrohttpd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result admit(struct server *server, struct MHD_Connection *connection,
                             const char *path, bool is_post, void **context) {
    struct caller caller = {path, header_of(connection, "Host"), header_of(connection, "Origin"),
                            .only_reads = !is_post};
    const char *refusal, *route = guard_admit(server->guard, &caller, &refusal);
    if (!route) return reply_with_text(connection, MHD_HTTP_FORBIDDEN, refusal);
    struct exchange *exchange = *context = memory_zeroed(1, sizeof *exchange);
    exchange->connection = connection;
    exchange->route_offset = (size_t)(route - path);
    TAILQ_INSERT_TAIL(&server->exchanges, exchange, among_all);
    return MHD_YES;
}

/* Called with the headers, with each part of the body, and at its end. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_bytes, void **context) {
    (void)version;
    struct exchange *exchange = *context;
    bool is_post = strcmp(method, "POST") == 0;
    if (!exchange) return admit(server, connection, path, is_post, context);
    if (*upload_bytes > 0) {
        exchange->is_too_large |= exchange->body.size + *upload_bytes > CALL_LIMIT_BYTES;
        if (!exchange->is_too_large) buffer_append(&exchange->body, upload, *upload_bytes);
        *upload_bytes = 0;
        return MHD_YES;
    }
    const char *route = path + exchange->route_offset;
    return is_post ? carry_out(server, exchange, route) : reply_with_file(connection, route);
}

static void on_request_end(void *owner, struct MHD_Connection *connection, void **context,
                           enum MHD_RequestTerminationCode cause) {
    (void)connection, (void)cause;
    struct server *server = owner;
    struct exchange *exchange = *context;
    if (!exchange) return;
    TAILQ_REMOVE(&server->exchanges, exchange, among_all);
    release_clerk(exchange);
    buffer_free(&exchange->body);
    free(exchange);
    *context = NULL;
}

/* The loop */

struct server *server_open(int listener, const struct guard *guard, struct clerks *clerks,
                           struct error *err) {
    if (!libmicrohttpd_load(err)) return NULL;
    struct server *server = memory_zeroed(1, sizeof *server);
    *server = (struct server){.guard = guard, .clerks = clerks};
    TAILQ_INIT(&server->exchanges);
    server->daemon = libmicrohttpd.MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)CONNECTION_SILENCE_SECONDS, MHD_OPTION_END);
    if (server->daemon) return server;
    error_format_errno(err, "cannot start the web server");
    free(server);
    return NULL;
}

static void await_news(const struct server *server) {
    struct poll_list watched = {0};
    int own = libmicrohttpd.MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    LIST_PUSH(&watched, (struct pollfd){.fd = own, .events = POLLIN});
    const struct exchange *exchange;
    TAILQ_FOREACH(exchange, &server->exchanges, among_all) {
        if (exchange->is_suspended) clerk_watch(exchange->clerk, &watched);
    }
    MHD_UNSIGNED_LONG_LONG wait_ms = TURN_MS;
    libmicrohttpd.MHD_get_timeout(server->daemon, &wait_ms);
    poll(watched.items, watched.count, (int)MIN(wait_ms, TURN_MS));
    LIST_FREE(&watched);
}

/* Resuming one that has nothing to send would wake the loop again, and keep it spinning. */
static bool has_news(const struct exchange *exchange) {
    struct poll_list watched = {0};
    clerk_watch(exchange->clerk, &watched);
    bool is_readable = poll(watched.items, watched.count, 0) > 0;
    LIST_FREE(&watched);
    return is_readable || clock_steady_ms() - exchange->wrote_ms >= BEAT_MS;
}

static void resume_exchanges(struct server *server, bool all) {
    struct exchange *exchange;
    TAILQ_FOREACH(exchange, &server->exchanges, among_all) {
        if (!exchange->is_suspended || !(all || has_news(exchange))) continue;
        exchange->is_suspended = false;
        libmicrohttpd.MHD_resume_connection(exchange->connection);
    }
}

void server_turn(struct server *server) {
    await_news(server);
    resume_exchanges(server, false);
    clerks_sweep(server->clerks);
    libmicrohttpd.MHD_run(server->daemon);
}

void server_close(struct server *server) {
    resume_exchanges(server, true);
    libmicrohttpd.MHD_stop_daemon(server->daemon);
    free(server);
}
