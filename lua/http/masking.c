#include "lua/http/masking.h"

#include "lua/host/state.h"
#include "storage/http/url.h"

/* A replay escapes a mask where the run escaped its secret. */
static struct slice unescape_masks(struct slice text, struct arena *arena) {
    static const char START[] = "%3Csecret", END[] = "%3E";
    struct buffer plain = {0};
    for (const char *start, *end;
         text.size > 0 && (start = memmem(text.data, text.size, START, strlen(START))) &&
         (end = memmem(start, (size_t)(text.data + text.size - start), END, strlen(END)));) {
        struct slice mask = {start, (size_t)(end - start) + strlen(END)};
        buffer_append(&plain, text.data, (size_t)(start - text.data));
        bool has_plus = start[strlen(START)] == '+';
        buffer_append_text(&plain, has_plus ? "<secret " : "<secret");
        buffer_append_slice(&plain,
                            url_unescape(slice_after(mask, strlen(START) + has_plus), arena));
        text = slice_after(text, (size_t)(mask.data + mask.size - text.data));
    }
    if (plain.size == 0) return text;
    buffer_append_slice(&plain, text);
    text = arena_copy(arena, buffer_slice(&plain));
    buffer_free(&plain);
    return text;
}

struct slice masking_apply(lua_State *L, struct http_call *call, const struct http_request *request,
                           struct slice text) {
    struct arena *arena = &call->scratch;
    text = unescape_masks(secrets_mask(&host_of(L)->settings->secrets, text, arena), arena);
    struct secret_list unmasked = {0};
    LIST_EACH (credential, &request->credentials) {
        if (credential->value.data[credential->value.size - 1] == '>') continue; /* A mask. */
        LIST_PUSH_IN(arena, &unmasked, *credential);
    }
    return secrets_mask(&unmasked, text, arena);
}

const char *masking_title(lua_State *L, struct http_call *call,
                          const struct http_request *request) {
    struct slice url = masking_apply(L, call, request, slice_of_text(request->url));
    call->text.size = 0;
    buffer_format(&call->text, "%s ", request->method);
    url_append_shown(&call->text, arena_copy(&call->scratch, url).data);
    return arena_copy_text(&call->scratch, buffer_text(&call->text));
}
