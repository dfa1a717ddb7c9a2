/* An HTTP request, and what came of it. Nothing here needs libcurl. */
#pragma once

#include "core/base/error.h"
#include "core/model/secret.h"

enum { HTTP_CONCURRENCY_LIMIT = 128 };

struct http_header {
    const char *name, *value;
};
DEFINE_LIST(http_header_list, struct http_header);

/* For AWS's Signature Version 4, to S3. */
struct aws_signing {
    const char *id; /* NULL for no signature. */
    const char *key, *region;
};

struct http_request {
    const char *method; /* In capitals. */
    const char *url;
    struct http_header_list headers;
    bool has_body;
    struct slice body;

    uint64_t timeout_ms; /* For each try. */
    uint64_t max_bytes;  /* Of the response's body, after decompressing. */
    uint32_t retries;
    bool is_idempotent; /* Whatever its method, sending it twice does no harm. */
    bool decompresses;
    /* Statuses beyond 2xx that are answers as they are, to be neither retried nor followed. */
    struct number_list accepted;
    bool accepts_errors; /* So are 4xx and 5xx, once any retries are spent. */
    /* darn's own, and not the job's: it is held to no rate, and "." in its path is a name. */
    bool is_for_storage;

    struct aws_signing aws;
    struct secret_list credentials; /* What it proves itself with, for masking. */
};

/* Each of these leaves the request unchanged if it fails, shows no credential in its error, and
 * copies into `arena`. */

/* Takes only http and https. A user and password in it become a header. */
bool http_request_set_url(struct http_request *request, struct slice url, struct arena *arena,
                          struct error *err);
bool http_request_set_method(struct http_request *request, struct slice method, struct arena *arena,
                             struct error *err);
/* Refuses what would end the header early, or change how the body is framed. */
bool http_request_add_header(struct http_request *request, struct slice name, struct slice value,
                             struct arena *arena, struct error *err);
/* Basic authentication. It gives way to an Authorization header that is there already. */
void http_request_log_in(struct http_request *request, struct slice user, struct slice password,
                         struct arena *arena);

bool http_request_has_header(const struct http_request *request, const char *name);
bool http_header_is_credential(const struct http_header *header);
/* Whether its method promises to change nothing. */
bool http_request_only_reads(const struct http_request *request);
bool http_request_accepts(const struct http_request *request, uint32_t status);

enum http_failure {
    HTTP_ANSWERED,
    HTTP_UNSERVED, /* The server was not reached, or did not finish its answer. */
    HTTP_UNFIT,    /* The request is wrong, or its response too large. */
};

struct http_outcome {
    enum http_failure failure;
    uint32_t status;
    struct slice headers; /* A line of "name:value\n" for each, with the name in lower case. */
    struct slice body;    /* After a failure, its cause and the next step. */
};
