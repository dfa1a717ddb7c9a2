#include "storage/http/request.h"

#include "core/base/encoding/base64.h"
#include "storage/http/url.h"

#include <ctype.h>
#include <strings.h>

/* A shorter one would match ordinary text. */
enum { TELLING_CREDENTIAL_BYTES = 6 };

static bool is_token(struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (!isalnum((unsigned char)byte) && !(byte && strchr("!#$%&'*+-.^_`|~", byte)))
            return false;
    }
    return text.size > 0;
}

static bool has_control(struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        if (iscntrl((unsigned char)text.data[i]) && text.data[i] != '\t') return true;
    }
    return false;
}

static void note_credential(struct http_request *request, struct slice text, struct arena *arena) {
    if (text.size < TELLING_CREDENTIAL_BYTES) return;
    LIST_PUSH_IN(arena, &request->credentials,
                 (struct secret){"credential", arena_copy(arena, text)});
}

static void push_header(struct http_request *request, struct http_header header,
                        struct arena *arena) {
    LIST_PUSH_IN(arena, &request->headers, header);
    if (!http_header_is_credential(&header)) return;
    const char *space = strchr(header.value, ' ');
    note_credential(request, slice_of_text(space ? space + 1 : header.value), arena);
}

void http_request_log_in(struct http_request *request, struct slice user, struct slice password,
                         struct arena *arena) {
    if (http_request_has_header(request, "Authorization")) return;
    struct buffer pair = {0}, value = {0};
    buffer_append_slice(&pair, user);
    buffer_append_byte(&pair, ':');
    buffer_append_slice(&pair, password);
    buffer_append_text(&value, "Basic ");
    base64_append(&value, buffer_slice(&pair));
    push_header(request,
                (struct http_header){"Authorization", arena_copy_text(arena, buffer_text(&value))},
                arena);
    note_credential(request, password.size ? password : user, arena);
    buffer_free(&pair);
    buffer_free(&value);
}

bool http_request_set_url(struct http_request *request, struct slice url, struct arena *arena,
                          struct error *err) {
    if (has_control(url)) {
        return error_set(err, "the URL has a line end or another control character; trim it, or "
                              "pass that part through darn.http.escape");
    }
    struct url_parts parts;
    if (!url_split(arena_copy(arena, url).data, &parts)) {
        return error_set(err, "the URL must begin with http:// or https://, then a host and any "
                              "port; a password in it needs darn.http.escape");
    }
    request->url = url_without_login(&parts, arena);
    if (parts.user.size + parts.password.size > 0) {
        http_request_log_in(request, url_unescape(parts.user, arena),
                            url_unescape(parts.password, arena), arena);
    }
    return true;
}

bool http_request_set_method(struct http_request *request, struct slice method, struct arena *arena,
                             struct error *err) {
    if (!is_token(method)) return error_set(err, "the method must be one word, as in \"PUT\"");
    char *capitals = (char *)arena_copy(arena, method).data;
    for (char *each = capitals; *each; each++) *each = (char)toupper((unsigned char)*each);
    request->method = capitals;
    return true;
}

bool http_request_add_header(struct http_request *request, struct slice name, struct slice value,
                             struct arena *arena, struct error *err) {
    if (!is_token(name)) {
        return error_set(err, "a header's name must be one word, as in {[\"X-Name\"] = value}");
    }
    struct http_header header = {arena_copy(arena, name).data, arena_copy(arena, value).data};
    if (has_control(value)) {
        return error_set(err, "the header %s has a line end or another control character; trim it",
                         header.name);
    }
    if (!strcasecmp(header.name, "Content-Length") ||
        !strcasecmp(header.name, "Transfer-Encoding")) {
        return error_set(err, "the header %s follows from the body; leave it out", header.name);
    }
    push_header(request, header, arena);
    return true;
}

bool http_request_has_header(const struct http_request *request, const char *name) {
    LIST_EACH (header, &request->headers) {
        if (strcasecmp(header->name, name) == 0) return true;
    }
    return false;
}

bool http_header_is_credential(const struct http_header *header) {
    return url_names_credential(slice_of_text(header->name));
}

bool http_request_only_reads(const struct http_request *request) {
    const char *method = request->method;
    return !strcmp(method, "GET") || !strcmp(method, "HEAD") || !strcmp(method, "OPTIONS");
}

bool http_request_accepts(const struct http_request *request, uint32_t status) {
    return status / 100 == 2 || (request->accepts_errors && status >= 400) ||
           number_list_has(&request->accepted, status);
}
