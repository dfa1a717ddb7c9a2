#include "storage/http/transfer.h"

#include "core/base/memory.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/param.h>

/* libcurl gives up at 300 KB of headers, with a failure that looks worth another try. */
enum { CONNECT_TIMEOUT_MS = 10000, HEADERS_LIMIT_BYTES = 256 << 10 };

#define SET(transfer, option, value) \
    libcurl.curl_easy_setopt((transfer)->handle, CURLOPT_##option, value)

bool transfer_may_repeat(const struct transfer *transfer) {
    const struct http_request *request = transfer->request;
    return request->is_idempotent || http_request_only_reads(request) ||
           strcmp(request->method, "PUT") == 0 || strcmp(request->method, "DELETE") == 0;
}

static size_t on_body(const char *data, size_t one, size_t size, void *context) {
    (void)one;
    struct transfer *transfer = context;
    transfer->is_too_large = size > transfer->request->max_bytes - transfer->body.size;
    if (transfer->is_too_large) return 0;
    buffer_append(&transfer->body, data, size);
    return size;
}

static struct slice trimmed(struct slice text) {
    while (text.size > 0 && isspace((unsigned char)*text.data)) text = slice_after(text, 1);
    while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1])) text.size--;
    return text;
}

static size_t on_header(const char *data, size_t one, size_t size, void *context) {
    (void)one;
    struct buffer *headers = &((struct transfer *)context)->headers;
    struct slice line = {data, size};
    const char *colon = memchr(data, ':', size);
    if (slice_starts_with(line, slice_of_text("HTTP/"))) {
        headers->size = 0; /* Those before were a proxy's, or of a 100 Continue. */
    } else if (headers->size > 0 && isblank((unsigned char)*data)) {
        headers->data[headers->size - 1] = ' ';
        buffer_append_slice(headers, trimmed(line));
        buffer_append_byte(headers, '\n');
    } else if (colon) {
        for (; data <= colon; data++) buffer_append_byte(headers, tolower((unsigned char)*data));
        buffer_append_slice(headers, trimmed(slice_after(line, (size_t)(data - line.data))));
        buffer_append_byte(headers, '\n');
    }
    return headers->size <= HEADERS_LIMIT_BYTES ? size : 0;
}

/* When a kept connection closes without an answer, libcurl sends any request again by itself. */
static int on_connected(void *context, const char *address, const char *own_address, int port,
                        int own_port) {
    (void)address, (void)own_address, (void)port, (void)own_port;
    struct transfer *transfer = context;
    if (transfer->was_sent && !transfer_may_repeat(transfer)) return CURL_PREREQFUNC_ABORT;
    transfer->was_sent = true;
    return CURL_PREREQFUNC_OK;
}

/* A job's commands must not hold its connections open. */
static int on_socket(void *context, curl_socket_t descriptor, curlsocktype purpose) {
    (void)context, (void)purpose;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

static void add_line(struct transfer *transfer, const char *name, const char *joint,
                     const char *value) {
    char *line = memory_format("%s%s%s", name, joint, value);
    transfer->header_lines = libcurl.curl_slist_append(transfer->header_lines, line);
    if (!transfer->header_lines) memory_exhausted(strlen(line));
    free(line);
}

/* To libcurl, "Name;" is an empty header and "Name:" none. */
static void set_headers(struct transfer *transfer) {
    const struct http_request *request = transfer->request;
    LIST_EACH (header, &request->headers) {
        const char *value = header->value + strspn(header->value, " \t");
        add_line(transfer, header->name, *value ? ": " : ";", value);
    }
    /* libcurl 7.88 would sign these although it does not send them. */
    static const char *const UNWANTED[] = {"Content-Type", "Expect"};
    for (size_t i = 0; i < COUNT_OF(UNWANTED) && !request->aws.id; i++) {
        if (!http_request_has_header(request, UNWANTED[i]))
            add_line(transfer, UNWANTED[i], ":", "");
    }
    SET(transfer, HTTPHEADER, transfer->header_lines);
    SET(transfer, USERAGENT, "darn");
    if (request->decompresses) SET(transfer, ACCEPT_ENCODING, "");
}

static void set_signature(struct transfer *transfer) {
    const struct aws_signing *aws = &transfer->request->aws;
    char *scope = memory_format("aws:amz:%s:s3", aws->region);
    SET(transfer, AWS_SIGV4, scope);
    SET(transfer, USERNAME, aws->id);
    SET(transfer, PASSWORD, aws->key);
    free(scope);
}

static void set_message(struct transfer *transfer) {
    const struct http_request *request = transfer->request;
    SET(transfer, URL, request->url);
    SET(transfer, PATH_AS_IS, (long)request->is_for_storage);
    if (request->aws.id) set_signature(transfer);
    SET(transfer, CUSTOMREQUEST, request->method);
    if (strcmp(request->method, "HEAD") == 0) {
        SET(transfer, NOBODY, 1L);
    } else if (request->has_body || !http_request_only_reads(request)) {
        SET(transfer, POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        SET(transfer, POSTFIELDS, request->body.size ? request->body.data : "");
    }
    set_headers(transfer);
}

static void set_connection(struct transfer *transfer) {
    const char *authorities = getenv("SSL_CERT_FILE");
    if (authorities && *authorities) SET(transfer, CAINFO, authorities);
    SET(transfer, PROTOCOLS_STR, "http,https");
    /* An HTTP/2 server may turn a stream away unread, which on_connected() could not tell. */
    SET(transfer, HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    SET(transfer, TIMEOUT_MS, (long)transfer->request->timeout_ms);
    SET(transfer, CONNECTTIMEOUT_MS, (long)MIN(transfer->request->timeout_ms, CONNECT_TIMEOUT_MS));
    SET(transfer, TCP_KEEPALIVE, 1L);
    SET(transfer, SOCKOPTFUNCTION, on_socket);
    SET(transfer, PREREQFUNCTION, on_connected);
    SET(transfer, PREREQDATA, transfer);
}

void transfer_start(struct transfer *transfer, CURLM *pool) {
    transfer_free(transfer);
    *transfer = (struct transfer){.request = transfer->request, .handle = libcurl.curl_easy_init()};
    if (!transfer->handle) memory_exhausted(sizeof *transfer);
    set_message(transfer);
    set_connection(transfer);
    SET(transfer, PRIVATE, transfer);
    SET(transfer, ERRORBUFFER, transfer->cause);
    SET(transfer, WRITEFUNCTION, on_body);
    SET(transfer, WRITEDATA, transfer);
    SET(transfer, HEADERFUNCTION, on_header);
    SET(transfer, HEADERDATA, transfer);
    if (libcurl.curl_multi_add_handle(pool, transfer->handle) != CURLM_OK) {
        memory_exhausted(sizeof *transfer);
    }
}

void transfer_end(struct transfer *transfer, CURLM *pool, struct arena *arena) {
    if (!transfer->handle) return;
    long status = 0;
    curl_off_t retry_after_seconds = 0;
    const char *location = NULL;
    libcurl.curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    libcurl.curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &retry_after_seconds);
    libcurl.curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &location);
    transfer->status = (uint32_t)status;
    transfer->retry_after_ms = (uint64_t)MIN(MAX(retry_after_seconds, 0), INT32_MAX) * 1000;
    transfer->location = location ? arena_copy_text(arena, location) : NULL;
    libcurl.curl_multi_remove_handle(pool, transfer->handle);
    libcurl.curl_easy_cleanup(transfer->handle);
    libcurl.curl_slist_free_all(transfer->header_lines);
    transfer->handle = NULL;
}

void transfer_free(struct transfer *transfer) {
    buffer_free(&transfer->headers);
    buffer_free(&transfer->body);
}
