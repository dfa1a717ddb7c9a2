#include "lua/journal/tokens.h"

#include "core/base/credential.h"
#include "core/base/spelling.h"
#include "lua/journal/state.h"
#include "storage/http/url.h"

/* A larger response is data. Each token slows all masking, so only the latest are kept. */
enum { LOGIN_LIMIT_BYTES = 64 << 10, TOKEN_LIMIT = 32 };

void tokens_collect_in(struct journal *journal, struct secret_list *secrets, struct arena *arena) {
    journal->tokens.secrets = secrets;
    journal->tokens.first = secrets->count;
    journal->tokens.arena = arena;
}

/* Some encoders of JSON escape a slash. */
static struct slice unescape(struct slice spelt, struct arena *arena) {
    char *plain = arena_allocate(arena, spelt.size);
    size_t size = 0;
    for (size_t i = 0; i < spelt.size; i++) {
        if (spelt.data[i] != '\\') plain[size++] = spelt.data[i];
    }
    return url_unescape((struct slice){plain, size}, arena);
}

static void add(struct journal *journal, struct slice token) {
    struct secret_list *secrets = journal->tokens.secrets;
    LIST_EACH (secret, secrets) {
        if (slice_equal(secret->value, token)) return;
    }
    struct secret secret = {"fetched token", arena_copy(journal->tokens.arena, token)};
    size_t place = journal->tokens.first + journal->tokens.count++ % TOKEN_LIMIT;
    if (place < secrets->count) {
        secrets->items[place] = secret;
    } else {
        LIST_PUSH_IN(journal->tokens.arena, secrets, secret);
    }
}

void tokens_notice(struct journal *journal, struct slice response, struct slice sent,
                   bool is_write) {
    if (!journal->tokens.secrets || response.size > LOGIN_LIMIT_BYTES) return;
    for (struct slice spelt; credential_take_token(&response, is_write, &spelt);) {
        struct slice token = unescape(spelt, &journal->arena);
        if (token.size > 0 && !spelling_find(sent, token).data) add(journal, token);
    }
}
