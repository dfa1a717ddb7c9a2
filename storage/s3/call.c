#include "storage/s3/call.h"

#include "storage/fs/access.h"
#include "storage/fs/location.h"
#include "storage/s3/identity.h"

#include <stdio.h>

enum { NAME_BYTES = 64, KNOWN_BUCKET_LIMIT = 16 };

/* The buckets that have turned out to lie outside the run's region. */
static struct known_bucket {
    char name[NAME_BYTES], region[NAME_BYTES];
} known_buckets[KNOWN_BUCKET_LIMIT];

/* Or a free place for it, if any is left. */
static struct known_bucket *find_bucket(const char *name) {
    struct known_bucket *known = known_buckets;
    while (*known->name && strcmp(known->name, name) != 0 &&
           known < known_buckets + KNOWN_BUCKET_LIMIT - 1) {
        known++;
    }
    return known;
}

static const char *region_of(const char *bucket) {
    const struct known_bucket *known = find_bucket(bucket);
    return strcmp(known->name, bucket) == 0 ? known->region : access_settings()->s3_region;
}

/* Says whether a refusal named another region, for which the call is worth sending again. */
static bool learn_region(const struct s3_call *call, struct arena *arena) {
    if (exchange_succeeded(&call->answer)) return false;
    const char *region = exchange_header(&call->answer, "x-amz-bucket-region", arena);
    const char *bucket = location_of(call->url, arena).authority;
    if (!s3_is_plain_name(region) || strcmp(region, call->answer.request.aws.region) == 0) {
        return false;
    }
    struct known_bucket *known = find_bucket(bucket);
    snprintf(known->name, sizeof known->name, "%s", bucket);
    snprintf(known->region, sizeof known->region, "%s", region);
    return true;
}

/* AWS's certificates do not cover a bucket with dots as part of the host. */
static const char *bucket_address(const char *bucket, const char *region, struct arena *arena) {
    const char *endpoint = access_settings()->s3_endpoint;
    if (*endpoint) return arena_format(arena, "%s/%s", endpoint, bucket);
    const char *country = strncmp(region, "cn-", strlen("cn-")) == 0 ? ".cn" : "";
    const char *host = arena_format(arena, "s3.%s.amazonaws.com%s", region, country);
    return strpbrk(bucket, "._") ? arena_format(arena, "https://%s/%s", host, bucket)
                                 : arena_format(arena, "https://%s.%s", bucket, host);
}

static void sign(struct http_request *request, const char *region, struct arena *arena) {
    struct s3_keys keys = s3_keys_among(access_secrets(), arena);
    request->aws = (struct aws_signing){keys.id, keys.key, arena_copy_text(arena, region)};
    if (!keys.id) return;
    LIST_PUSH_IN(arena, &request->headers,
                 (struct http_header){"x-amz-content-sha256", "UNSIGNED-PAYLOAD"});
    if (!*keys.token) return;
    LIST_PUSH_IN(arena, &request->headers,
                 (struct http_header){"x-amz-security-token", keys.token});
}

static bool prepare(struct s3_call *call, struct arena *arena, struct error *err) {
    struct location location = location_of(call->url, arena);
    if (!s3_is_plain_name(location.authority)) {
        return error_set(err, "an S3 URL is s3://BUCKET/KEY, with no host or password; "
                              "AWS_ENDPOINT_URL names the server");
    }
    const char *region = region_of(location.authority);
    if (!region || !*region) return error_set(err, "this run has no settings for %s", call->url);
    const char *url = arena_format(
        arena, "%s/%s%s%s", bucket_address(location.authority, region, arena),
        location_escaped_path(&location, arena), call->query ? "?" : "", call->query ?: "");
    struct http_request request =
        exchange_request(call->method, url, call->body.size + call->work_bytes, arena);
    request.body = call->body;
    if (call->header.name) LIST_PUSH_IN(arena, &request.headers, call->header);
    sign(&request, region, arena);
    call->answer = exchange_about(call->shown ?: call->url, request, call->out, arena);
    return true;
}

static bool send_once(struct s3_call *calls, size_t count, struct arena *arena, struct error *err) {
    struct exchange_list exchanges = {0};
    for (struct s3_call *call = calls; call < calls + count; call++) {
        if (!prepare(call, arena, err)) return false;
        LIST_PUSH_IN(arena, &exchanges, &call->answer);
    }
    return exchange_all(&exchanges, arena, err);
}

bool s3_send(struct s3_call *calls, size_t count, struct arena *arena, struct error *err) {
    if (!send_once(calls, count, arena, err)) return false;
    for (size_t i = 0; i < count; i++) {
        if (learn_region(&calls[i], arena) && !send_once(&calls[i], 1, arena, err)) return false;
    }
    return true;
}

static const char *advise(const struct exchange *answer, const char *code) {
    if (strcmp(code, "RequestTimeTooSkewed") == 0) return "set this machine's clock";
    if (strcmp(code, "NoSuchBucket") == 0) return "check its name and AWS_ENDPOINT_URL";
    if (answer->status != 403 && !strstr(code, "Token")) return "";
    exchange_note_outage();
    return answer->request.aws.id
               ? "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
               : "darn has no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
                 "AWS_PROFILE";
}

/* The rest of a complaint may repeat the request, with its token. */
static bool fail_as_refused(const struct s3_call *call, struct arena *arena, struct error *err) {
    struct xml_document document;
    xml_parse(call->answer.body, arena, &document, err);
    const char *code = xml_text(&document, "Code");
    const char *words =
        *code ? arena_format(arena, "%s: %s", code, xml_text(&document, "Message")) : "";
    return exchange_fail(&call->answer, slice_of_text(words), advise(&call->answer, code), err);
}

bool s3_check(const struct s3_call *call, struct arena *arena, struct error *err) {
    return exchange_succeeded(&call->answer) || fail_as_refused(call, arena, err);
}

/* A call that takes long is answered 200 at once, whatever comes of it. */
bool s3_check_document(const struct s3_call *call, const char *root, struct arena *arena,
                       struct xml_document *document, struct error *err) {
    if (!s3_check(call, arena, err)) return false;
    if (!xml_parse(call->answer.body, arena, document, err)) {
        return error_prefix(err, "%s", call->answer.subject);
    }
    return xml_has_root(document, root) || fail_as_refused(call, arena, err);
}

bool s3_perform(struct s3_call *calls, size_t count, struct arena *arena, struct error *err) {
    bool ok = s3_send(calls, count, arena, err);
    for (size_t i = 0; ok && i < count; i++) ok = s3_check(&calls[i], arena, err);
    return ok;
}
