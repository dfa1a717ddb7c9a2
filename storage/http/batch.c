#include "storage/http/batch.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "storage/http/delivery.h"
#include "storage/http/gate.h"

#include <signal.h>
#include <sys/param.h>

enum {
    NAP_MS = 50,
    /* Responses wait in memory behind a slow one, so only this many times the concurrency may. */
    LEAD = 4,
};

struct http_batch {
    CURLM *pool;
    const struct http_request *requests;
    size_t count, concurrency;
    size_t given, begun; /* Those between have a delivery. */
    struct delivery *last_given;
    struct delivery *deliveries[];
};

struct http_batch *http_batch_open(const struct http_request *requests, size_t count,
                                   size_t concurrency, struct error *err) {
    CURLM *pool = libcurl_pool(err);
    if (!pool) return NULL;
    struct http_batch *batch = memory_zeroed(1, sizeof *batch + count * sizeof(struct delivery *));
    batch->pool = pool;
    batch->requests = requests;
    batch->count = count;
    batch->concurrency = concurrency;
    return batch;
}

void http_batch_close(struct http_batch *batch) {
    if (!batch) return;
    delivery_free(batch->last_given, batch->pool);
    for (size_t i = batch->given; i < batch->begun; i++)
        delivery_free(batch->deliveries[i], batch->pool);
    free(batch);
}

static void begin_deliveries(struct http_batch *batch) {
    size_t unfinished = 0;
    for (size_t i = batch->given; i < batch->begun; i++) {
        const struct delivery *delivery = batch->deliveries[i];
        if (delivery->is_over &&
            !http_request_accepts(&delivery->request, delivery->outcome.status))
            return;
        unfinished += !delivery->is_over;
    }
    size_t end = MIN(batch->count, batch->given + LEAD * batch->concurrency);
    for (; batch->begun < end && unfinished < batch->concurrency; batch->begun++, unfinished++) {
        batch->deliveries[batch->begun] = delivery_create(&batch->requests[batch->begun]);
    }
}

/* Returns how long it is until another may be due, or NAP_MS. */
static uint64_t start_due_transfers(struct http_batch *batch) {
    uint64_t now_ms = clock_steady_ms(), nap_ms = NAP_MS;
    for (size_t i = batch->given; i < batch->begun; i++) {
        struct delivery *delivery = batch->deliveries[i];
        if (delivery->is_over || delivery->transfer.handle) continue;
        uint64_t wait_ms = delivery->not_before_ms > now_ms ? delivery->not_before_ms - now_ms : 0;
        if (wait_ms == 0 && !delivery->request.is_for_storage) wait_ms = http_gate_pass();
        if (wait_ms == 0) transfer_start(&delivery->transfer, batch->pool);
        if (wait_ms > 0) nap_ms = MIN(nap_ms, wait_ms);
    }
    return nap_ms;
}

/* libcurl starts threads to look up names. They inherit this mask, and so never run a handler that
 * is meant for the main thread. It deals with SIGPIPE itself. */
static void perform(CURLM *pool) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int running;
    libcurl.curl_multi_perform(pool, &running);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Says whether there were any. */
static bool weigh_ended_transfers(CURLM *pool) {
    bool has_any = false;
    int left;
    for (CURLMsg *news; (news = libcurl.curl_multi_info_read(pool, &left)); has_any = true) {
        char *transfer;
        libcurl.curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &transfer);
        delivery_weigh(CONTAINER_OF(transfer, struct delivery, transfer), pool, news->data.result);
    }
    return has_any;
}

const struct http_outcome *http_batch_next(struct http_batch *batch) {
    delivery_free(batch->last_given, batch->pool);
    batch->last_given = NULL;
    begin_deliveries(batch);
    struct delivery *next = batch->deliveries[batch->given];
    if (!next->is_over) {
        uint64_t nap_ms = start_due_transfers(batch);
        perform(batch->pool);
        if (!weigh_ended_transfers(batch->pool)) {
            libcurl.curl_multi_poll(batch->pool, NULL, 0, (int)nap_ms, NULL);
        }
    }
    if (!next->is_over) return NULL;
    batch->given++;
    batch->last_given = next;
    return &next->outcome;
}
