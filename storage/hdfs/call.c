#include "storage/hdfs/call.h"

#include "storage/fs/access.h"
#include "storage/fs/location.h"
#include "storage/hdfs/identity.h"
#include "storage/http/url.h"

enum { DATA_NODE_TRIES = 3 };

static const char *credentials(struct arena *arena) {
    const struct secret *token = secrets_find(access_secrets(), HDFS_TOKEN_SECRET);
    const char *value =
        token ? arena_copy(arena, token->value).data : access_settings()->hadoop_user;
    return arena_format(arena, "%s=%s", token ? "delegation" : "user.name",
                        location_escape(value, arena));
}

static bool is_secure(const struct hdfs_call *call) {
    return *call->url == 's';
}

static bool prepare(struct hdfs_call *call, struct arena *arena, struct error *err) {
    const char *user = access_settings()->hadoop_user;
    if (!user || !*user) return error_set(err, "this run has no settings for %s", call->url);
    struct location location = location_of(call->url, arena);
    const char *colon = strrchr(location.authority, ':');
    const char *usual_port = is_secure(call) ? ":9871" : ":9870";
    const char *url =
        arena_format(arena, "%s://%s%s/webhdfs/v1/%s?%s&%s", is_secure(call) ? "https" : "http",
                     location.authority, colon && !strchr(colon, ']') ? "" : usual_port,
                     location_escaped_path(&location, arena), call->query, credentials(arena));
    struct url_parts parts;
    if (!*location.authority || strpbrk(location.authority, "@?# ") || !url_split(url, &parts)) {
        return error_set(err, "an HDFS URL is webhdfs://HOST:PORT/PATH, with no user or password; "
                              "HADOOP_USER_NAME names the user");
    }
    struct http_request request = exchange_request(call->method, url, call->expected_bytes, arena);
    call->answer = exchange_about(call->shown ?: call->url, request, call->out, arena);
    return true;
}

static bool is_append(const struct hdfs_call *call) {
    return strcmp(call->method, "POST") == 0;
}

/* A data node that fails is not tried for long, since the name node may know a better one. */
static bool redirect(struct hdfs_call *call, struct arena *arena, struct error *err) {
    const char *url = exchange_header(&call->answer, "location", arena);
    struct url_parts parts;
    if (!url_split(url, &parts)) return answer_fail_as_foreign(&call->answer, err);
    if (is_secure(call) && !parts.is_secure) {
        return error_set(err, "%s: the name node points to a data node without TLS",
                         call->answer.subject);
    }
    struct http_request request =
        exchange_request(call->method, url, call->body.size + call->expected_bytes, arena);
    request.body = call->body;
    request.is_idempotent = !is_append(call);
    request.retries = 1;
    call->answer = exchange_about(call->shown ?: call->url, request, call->out, arena);
    return true;
}

static bool ask_name_node(struct hdfs_call *calls, size_t count, struct arena *arena,
                          struct error *err) {
    struct exchange_list exchanges = {0};
    for (struct hdfs_call *call = calls; call < calls + count; call++) {
        if (!prepare(call, arena, err)) return false;
        LIST_PUSH_IN(arena, &exchanges, &call->answer);
    }
    return exchange_all(&exchanges, arena, err);
}

static bool ask_data_nodes(struct hdfs_call *calls, size_t count, struct arena *arena,
                           struct error *err) {
    struct exchange_list exchanges = {0};
    for (struct hdfs_call *call = calls; call < calls + count; call++) {
        if (call->answer.status != 307) continue;
        if (!redirect(call, arena, err)) return false;
        LIST_PUSH_IN(arena, &exchanges, &call->answer);
    }
    return exchange_all(&exchanges, arena, err);
}

/* Of several calls, some may have delivered their bytes, so only a single one starts again. */
bool hdfs_send(struct hdfs_call *calls, size_t count, struct arena *arena, struct error *err) {
    for (int tries = count == 1 && !is_append(calls) ? DATA_NODE_TRIES : 1; tries > 0; tries--) {
        if (!ask_name_node(calls, count, arena, err)) return false;
        if (ask_data_nodes(calls, count, arena, err)) return true;
    }
    return false;
}

bool hdfs_perform(struct hdfs_call *call, struct arena *arena, struct error *err) {
    return hdfs_send(call, 1, arena, err) && answer_check(&call->answer, err);
}
