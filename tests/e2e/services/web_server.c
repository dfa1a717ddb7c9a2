#include "tests/e2e/services/web_server.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/list.h"
#include "core/base/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10, PATH_BYTES = 1024 };

struct visit {
    int descriptor;
    unsigned number;
    struct buffer request, headers, body;
    char method[16], path[PATH_BYTES];
    size_t head_bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct text_list paths;
static int log_descriptor;

static bool read_more(struct visit *visit) {
    ssize_t size = read(visit->descriptor, buffer_reserve(&visit->request, READ_BYTES), READ_BYTES);
    if (size > 0) visit->request.size += (size_t)size;
    return size > 0;
}

static bool read_request(struct visit *visit) {
    static const char LENGTH[] = "\r\nContent-Length:";
    const char *end;
    visit->request.size = visit->headers.size = visit->body.size = 0;
    while (!(end = strstr(buffer_text(&visit->request), "\r\n\r\n"))) {
        if (!read_more(visit)) return false;
    }
    visit->head_bytes = (size_t)(end - visit->request.data) + 4;
    const char *length = strstr(visit->request.data, LENGTH);
    size_t size = length && length < end ? strtoul(length + strlen(LENGTH), NULL, 10) : 0;
    while (visit->request.size < visit->head_bytes + size) {
        if (!read_more(visit)) return false;
    }
    return sscanf(buffer_text(&visit->request), "%15s %1023s", visit->method, visit->path) == 2;
}

static void log_request(const struct visit *visit) {
    pthread_mutex_lock(&lock);
    LIST_PUSH(&paths, memory_copy_text(visit->path));
    dprintf(log_descriptor, "%" PRIu64 " c%u %s %s %.200s\n", clock_steady_ms(), visit->number,
            visit->method, visit->path, visit->request.data + visit->head_bytes);
    pthread_mutex_unlock(&lock);
}

static long count_paths(const char *start) {
    long count = 0;
    pthread_mutex_lock(&lock);
    LIST_EACH (path, &paths) count += strncmp(*path, start, strlen(start)) == 0;
    pthread_mutex_unlock(&lock);
    return count;
}

static bool has_token(const struct visit *visit) {
    struct buffer wanted = {0};
    struct error ignored;
    buffer_append_text(&wanted, "Authorization: Bearer ");
    file_read("token", &wanted, &ignored);
    buffer_append_text(&wanted, "\r\n");
    bool has = strstr(visit->request.data, buffer_text(&wanted));
    buffer_free(&wanted);
    return has;
}

static bool is_for(const struct visit *visit, const char *start) {
    return strncmp(visit->path, start, strlen(start)) == 0;
}

static long act_as_bucket(struct visit *visit) {
    if (strstr(visit->path, "partNumber=")) {
        buffer_append_text(&visit->body, "<Error><Code>EntityTooLarge</Code></Error>");
        return 400;
    }
    if (strcmp(visit->method, "POST") == 0) {
        buffer_append_text(&visit->body, "<InitiateMultipartUploadResult><UploadId>1</UploadId>"
                                         "</InitiateMultipartUploadResult>");
    } else if (strchr(visit->path, '?')) {
        buffer_append_text(&visit->body, "<ListBucketResult/>");
    }
    return visit->body.size > 0 || strcmp(visit->method, "PUT") == 0 ? 200 : 404;
}

/* Fills in the response, and returns its status. */
static long route(struct visit *visit) {
    char *rest = visit->path + 1 + strcspn(visit->path + 1, "/");
    long number = *rest ? strtol(rest + 1, &rest, 10) : 0;
    if (is_for(visit, "/bucket")) return act_as_bucket(visit);
    if (is_for(visit, "/status")) {
        buffer_append_text(&visit->body, "as asked");
        return number;
    }
    if (is_for(visit, "/flaky") && count_paths(visit->path) <= strtol(rest + 1, NULL, 10)) {
        if (number == 429) buffer_append_text(&visit->headers, "Retry-After: 1\r\n");
        return number;
    }
    if (is_for(visit, "/redirect")) {
        buffer_format(&visit->headers, "Location: %s\r\n", rest + 1);
        return number;
    }
    if (is_for(visit, "/echo") || (is_for(visit, "/guarded") && !has_token(visit))) {
        buffer_append_text(&visit->headers,
                           "X-Twice: a\r\nx-twice:  b \r\nSet-Cookie: id=crumb\r\n");
        buffer_append_slice(&visit->body, buffer_slice(&visit->request));
        return is_for(visit, "/echo") ? 200 : 401;
    }
    if (is_for(visit, "/body")) {
        buffer_append_slice(&visit->body,
                            slice_after(buffer_slice(&visit->request), visit->head_bytes));
    } else if (is_for(visit, "/login")) {
        buffer_append_text(&visit->body, "{\"access_token\": \"swordfish\\/1\"}");
    } else if (is_for(visit, "/headers")) {
        while (number-- > 0) buffer_format(&visit->headers, "X-Long: %01014d\r\n", 0);
    } else if (is_for(visit, "/bytes")) {
        memset(buffer_reserve(&visit->body, (size_t)number), 'x', (size_t)number);
        visit->body.size = (size_t)number;
    } else {
        while (is_for(visit, "/meet") && count_paths("/meet") < number) poll(NULL, 0, 1);
        buffer_append_text(&visit->body, visit->path);
    }
    return 200;
}

static bool answer(struct visit *visit) {
    log_request(visit);
    if (is_for(visit, "/hang")) read_more(visit);
    if (is_for(visit, "/hang") || is_for(visit, "/drop")) return false;
    long status = route(visit);
    struct buffer response = {0};
    buffer_format(&response, "HTTP/1.1 %ld Status\r\nContent-Length: %zu\r\n%s\r\n", status,
                  visit->body.size, buffer_text(&visit->headers));
    if (strcmp(visit->method, "HEAD") != 0)
        buffer_append_slice(&response, buffer_slice(&visit->body));
    bool is_sent = file_write_all(visit->descriptor, buffer_slice(&response));
    buffer_free(&response);
    return is_sent;
}

static void *attend(void *context) {
    struct visit *visit = context;
    while (read_request(visit) && answer(visit)) continue;
    close(visit->descriptor);
    buffer_free(&visit->request);
    buffer_free(&visit->headers);
    buffer_free(&visit->body);
    free(visit);
    return NULL;
}

void web_serve(const int listeners[WEB_PORT_COUNT]) {
    log_descriptor = open("requests", O_WRONLY | O_APPEND);
    struct pollfd ports[WEB_PORT_COUNT];
    for (size_t i = 0; i < WEB_PORT_COUNT; i++) ports[i] = (struct pollfd){listeners[i], POLLIN, 0};
    for (unsigned connections = 0;;) {
        poll(ports, WEB_PORT_COUNT, -1);
        for (size_t i = 0; i < WEB_PORT_COUNT; i++) {
            if (!ports[i].revents) continue;
            struct visit *visit = memory_zeroed(1, sizeof *visit);
            visit->descriptor = accept(ports[i].fd, NULL, NULL);
            visit->number = ++connections;
            pthread_t thread;
            if (pthread_create(&thread, NULL, attend, visit) != 0) abort();
            pthread_detach(thread);
        }
    }
}
