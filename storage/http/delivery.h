/* Sees one request through its retries and redirects. */
#pragma once

#include "storage/http/transfer.h"

struct delivery {
    struct transfer transfer;
    struct http_request request; /* As the redirects have left it. */
    uint32_t retries, redirects;
    uint64_t not_before_ms; /* For the next try. */
    bool is_over;
    struct http_outcome outcome; /* Once it is over. */
    struct arena arena;
};

/* What `request` points to is borrowed. */
struct delivery *delivery_create(const struct http_request *request);
void delivery_free(struct delivery *delivery, CURLM *pool);

/* Ends the transfer, which libcurl has finished with `result`, and decides what comes next. */
void delivery_weigh(struct delivery *delivery, CURLM *pool, CURLcode result);
