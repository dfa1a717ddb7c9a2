#include "core/model/secret.h"

#include "core/base/credential.h"
#include "core/base/file.h"
#include "core/base/spelling.h"

#include <ctype.h>

/* A shorter start of a secret gives little away, and would match ordinary text. */
enum { TELLING_PREFIX_BYTES = 4 };

DEFINE_SCHEMA(secret, FIELD(secret, name), FIELD(secret, value));

bool secret_from_environment(const char *name, struct arena *arena, struct secret *secret) {
    const char *value = getenv(name);
    const char *path = getenv(arena_format(arena, "%s_FILE", name));
    struct buffer text = {0};
    struct error err;
    if (value && *value) {
        buffer_append_text(&text, value);
    } else if (path && file_read(path, &text, &err)) {
        if (text.size > 0 && text.data[text.size - 1] == '\n') text.size--;
        if (text.size > 0 && text.data[text.size - 1] == '\r') text.size--;
    }
    *secret = (struct secret){arena_copy_text(arena, name), arena_copy(arena, buffer_slice(&text))};
    buffer_free(&text);
    return secret->value.size > 0;
}

const struct secret *secrets_find(const struct secret_list *secrets, const char *name) {
    for (size_t i = secrets->count; i > 0; i--) {
        if (strcmp(secrets->items[i - 1].name, name) == 0) return &secrets->items[i - 1];
    }
    return NULL;
}

static void gather_one(const char *name, struct arena *arena, struct secret_list *secrets) {
    struct secret secret;
    if (!secrets_find(secrets, name) && secret_from_environment(name, arena, &secret)) {
        LIST_PUSH_IN(arena, secrets, secret);
    }
}

/* The string literal that `code` starts with, after any spaces and an opening parenthesis. */
static struct slice literal_argument(struct slice code) {
    while (code.size > 0 && (isspace((unsigned char)*code.data) || *code.data == '(')) {
        code = slice_after(code, 1);
    }
    if (code.size < 2 || (*code.data != '"' && *code.data != '\'')) return (struct slice){0};
    const char *end = memchr(code.data + 1, *code.data, code.size - 1);
    return (struct slice){code.data + 1, end ? (size_t)(end - code.data - 1) : 0};
}

/* The next literal that a function of this name is called with, or NULL. */
static const char *take_argument(struct slice *code, const char *function, struct arena *arena) {
    const char *found;
    while (code->size > 0 && (found = memmem(code->data, code->size, function, strlen(function)))) {
        *code = slice_after(*code, (size_t)(found - code->data) + strlen(function));
        struct slice name = literal_argument(*code);
        if (name.size > 0) return arena_copy(arena, name).data;
    }
    return NULL;
}

void secrets_gather_named_in(struct slice code, struct arena *arena, struct secret_list *secrets) {
    const char *name;
    for (struct slice rest = code; (name = take_argument(&rest, "secret", arena));) {
        gather_one(name, arena, secrets);
    }
    for (struct slice rest = code; (name = take_argument(&rest, "getenv", arena));) {
        if (credential_is_in_variable(name, getenv(name) ?: "")) gather_one(name, arena, secrets);
    }
}

struct secret_list secrets_gather(const struct version *version, const struct text_list *names,
                                  struct arena *arena) {
    struct secret_list secrets = {0};
    LIST_EACH (name, names) gather_one(*name, arena, &secrets);
    LIST_EACH (file, &version->files) secrets_gather_named_in(file->text, arena, &secrets);
    return secrets;
}

const char *secret_mask_of(const char *name, struct arena *arena) {
    return arena_format(arena, "<secret %s>", name);
}

/* Where a secret next occurs. Each is looked for again only once masking has passed that place, or
 * every mask would cost a search to the end of the text for those that are absent. */
struct sighting {
    const struct secret *secret;
    struct slice place; /* Its `data` is NULL if there is none. */
};
DEFINE_LIST(sighting_list, struct sighting);

/* The one that comes first in `rest`, and of those that start together the longest. */
static const struct sighting *first_in(struct sighting_list *sightings, struct slice rest) {
    const struct sighting *first = NULL;
    LIST_EACH (next, sightings) {
        if (next->place.data && next->place.data < rest.data)
            next->place = spelling_find(rest, next->secret->value);
        if (!next->place.data) continue;
        if (!first || next->place.data < first->place.data ||
            (next->place.data == first->place.data && next->place.size > first->place.size))
            first = next;
    }
    return first;
}

struct slice secrets_mask(const struct secret_list *secrets, struct slice text,
                          struct arena *arena) {
    struct sighting_list sightings = {0};
    LIST_EACH (secret, secrets) {
        struct slice place = spelling_find(text, secret->value);
        if (place.data) LIST_PUSH(&sightings, (struct sighting){secret, place});
    }
    struct buffer masked = {0};
    for (const struct sighting *first; (first = first_in(&sightings, text));) {
        size_t offset = (size_t)(first->place.data - text.data);
        buffer_append(&masked, text.data, offset);
        buffer_format(&masked, "<secret %s>", first->secret->name);
        text = slice_after(text, offset + first->place.size);
    }
    LIST_FREE(&sightings);
    if (masked.size == 0) return text;
    buffer_append_slice(&masked, text);
    text = arena_copy(arena, buffer_slice(&masked));
    buffer_free(&masked);
    return text;
}

struct slice secrets_mask_cut(const struct secret_list *secrets, struct slice text,
                              struct arena *arena) {
    text = secrets_mask(secrets, text, arena);
    LIST_EACH (secret, secrets) {
        size_t size = slice_at_most(secret->value, text.size).size;
        for (; size >= TELLING_PREFIX_BYTES; size--) {
            if (!slice_starts_with(secret->value, slice_after(text, text.size - size))) continue;
            struct secret start = {secret->name, slice_at_most(secret->value, size)};
            return secrets_mask(&(struct secret_list){&start, 1, 1}, text, arena);
        }
    }
    return text;
}

bool secrets_unmask(const struct secret_list *secrets, struct slice *text, struct arena *arena,
                    struct error *err) {
    static const char START[] = "<secret ";
    struct buffer plain = {0};
    struct slice rest = *text;
    const char *start, *end;
    bool ok = true;
    while (ok && rest.size > 0 && (start = memmem(rest.data, rest.size, START, strlen(START))) &&
           (end = memchr(start, '>', (size_t)(rest.data + rest.size - start)))) {
        struct slice inside =
            slice_after((struct slice){start, (size_t)(end - start)}, strlen(START));
        const char *name = arena_copy(arena, inside).data;
        const struct secret *secret = secrets_find(secrets, name);
        ok = secret || error_set(err, "the secret %s is not known here; set that variable", name);
        buffer_append(&plain, rest.data, (size_t)(start - rest.data));
        if (secret) buffer_append_slice(&plain, secret->value);
        rest = slice_after(rest, (size_t)(end + 1 - rest.data));
    }
    buffer_append_slice(&plain, rest);
    *text = arena_copy(arena, buffer_slice(&plain));
    buffer_free(&plain);
    return ok;
}
