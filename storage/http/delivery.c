#include "storage/http/delivery.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "storage/http/url.h"

#include <strings.h>
#include <sys/param.h>

enum {
    FIRST_BACKOFF_MS = 250,
    BACKOFF_DOUBLINGS = 7,
    RETRY_AFTER_LIMIT_MS = 300000, /* A longer wait is an outage, which the user should see. */
    REDIRECT_LIMIT = 10,
};

struct delivery *delivery_create(const struct http_request *request) {
    struct delivery *delivery = memory_zeroed(1, sizeof *delivery);
    delivery->request = *request;
    delivery->transfer.request = &delivery->request;
    return delivery;
}

void delivery_free(struct delivery *delivery, CURLM *pool) {
    if (!delivery) return;
    transfer_end(&delivery->transfer, pool, &delivery->arena);
    transfer_free(&delivery->transfer);
    arena_free(&delivery->arena);
    free(delivery);
}

static void fail(struct delivery *delivery, enum http_failure failure, const char *cause) {
    delivery->is_over = true;
    delivery->outcome = (struct http_outcome){.failure = failure, .body = slice_of_text(cause)};
}

/* A random part keeps workers that failed together from coming back together. */
static bool plan_retry(struct delivery *delivery) {
    uint64_t asked_ms = delivery->transfer.retry_after_ms;
    if (delivery->retries == delivery->request.retries || asked_ms > RETRY_AFTER_LIMIT_MS)
        return false;
    uint32_t backoff_ms = FIRST_BACKOFF_MS << MIN(delivery->retries, BACKOFF_DOUBLINGS);
    delivery->not_before_ms = clock_steady_ms() + MAX(asked_ms, backoff_ms);
    delivery->not_before_ms += 1 + arc4random_uniform(backoff_ms / 2);
    delivery->retries++;
    return true;
}

static bool may_pass(CURLcode result) {
    return result != CURLE_PEER_FAILED_VERIFICATION && result != CURLE_SSL_CACERT_BADFILE;
}

static void weigh_silence(struct delivery *delivery, CURLcode result) {
    const struct transfer *transfer = &delivery->transfer;
    bool is_safe = !transfer->was_sent || transfer_may_repeat(transfer);
    if (is_safe && may_pass(result) && plan_retry(delivery)) return;
    const char *cause = *transfer->cause ? transfer->cause : libcurl.curl_easy_strerror(result);
    if (result == CURLE_ABORTED_BY_CALLBACK) cause = "the connection closed without an answer";
    if (!is_safe && !delivery->request.is_for_storage) {
        cause = arena_format(&delivery->arena,
                             "%s; it may have arrived, so it was not sent again; if that does no "
                             "harm, give it idempotent = true",
                             cause);
    } else if (!may_pass(result)) {
        cause = arena_format(&delivery->arena, "%s; SSL_CERT_FILE names the authorities to trust",
                             cause);
    } else if (delivery->retries > 0) {
        cause = arena_format(&delivery->arena, "%s, at the last of %u tries", cause,
                             delivery->retries + 1);
    }
    fail(delivery, HTTP_UNSERVED, cause);
}

/* Any other header may be a key, under a name that only its server knows. */
static bool suits_strangers(const struct http_header *header) {
    static const char *const NAMES[] = {"Accept", "Accept-Encoding", "Accept-Language", "Range",
                                        "User-Agent"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (strcasecmp(header->name, NAMES[i]) == 0) return true;
    }
    return false;
}

static void drop_private_headers(struct delivery *delivery) {
    struct http_header_list kept = {0};
    LIST_EACH (header, &delivery->request.headers) {
        if (suits_strangers(header)) LIST_PUSH_IN(&delivery->arena, &kept, *header);
    }
    delivery->request.headers = kept;
}

/* Browsers turn a write that gets 301 or 302 into a GET, which would drop it without a word. */
static bool follow(struct delivery *delivery) {
    struct http_request *request = &delivery->request;
    uint32_t status = delivery->transfer.status;
    struct url_parts parts;
    if (!delivery->transfer.location || !url_split(delivery->transfer.location, &parts))
        return false;
    bool stays = url_stays_with(request->url, delivery->transfer.location);
    bool is_plain_read = http_request_only_reads(request) && !request->has_body;
    if (status == 303) {
        if (!is_plain_read) request->method = "GET";
        request->has_body = false;
    } else if (status == 307 || status == 308) {
        if (!is_plain_read && !stays) return false;
    } else if ((status != 301 && status != 302) || !is_plain_read) {
        return false;
    }
    if (!stays) drop_private_headers(delivery);
    request->url = url_without_login(&parts, &delivery->arena);
    if (++delivery->redirects > REDIRECT_LIMIT) {
        fail(delivery, HTTP_UNFIT, "the server keeps redirecting it; check the URL");
    }
    return true;
}

static bool invites_retry(const struct transfer *transfer) {
    uint32_t status = transfer->status;
    bool is_passing = status == 408 || status == 500 || (status >= 502 && status <= 504);
    return status == 429 || (is_passing && transfer_may_repeat(transfer));
}

static void weigh_answer(struct delivery *delivery) {
    const struct transfer *transfer = &delivery->transfer;
    if (!number_list_has(&delivery->request.accepted, transfer->status) &&
        (follow(delivery) || (invites_retry(transfer) && plan_retry(delivery)))) {
        return;
    }
    delivery->is_over = true;
    delivery->outcome =
        (struct http_outcome){HTTP_ANSWERED, transfer->status, buffer_slice(&transfer->headers),
                              buffer_slice(&transfer->body)};
}

void delivery_weigh(struct delivery *delivery, CURLM *pool, CURLcode result) {
    transfer_end(&delivery->transfer, pool, &delivery->arena);
    if (result == CURLE_OK) {
        weigh_answer(delivery);
    } else if (delivery->transfer.is_too_large) {
        fail(delivery, HTTP_UNFIT,
             arena_format(&delivery->arena,
                          "the response is over %s; ask for less, or raise max_bytes",
                          text_bytes(delivery->request.max_bytes).text));
    } else if (result == CURLE_WRITE_ERROR) {
        fail(delivery, HTTP_UNFIT, "the response's headers are too large");
    } else if (result == CURLE_URL_MALFORMAT) {
        fail(delivery, HTTP_UNFIT,
             "the URL is malformed; pass text in 'query' or through darn.http.escape");
    } else {
        weigh_silence(delivery, result);
    }
}
