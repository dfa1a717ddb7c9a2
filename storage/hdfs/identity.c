#include "storage/hdfs/identity.h"

#include "core/base/encoding/base64.h"
#include "core/base/file.h"

#include <pwd.h>
#include <unistd.h>

/* Hadoop's variable-length integer: one byte up to 127, or else one that counts those to follow. */
static bool take_count(struct slice *bytes, size_t *count) {
    enum { ONE_BYTE_FOLLOWS = 0x8f, FOUR_BYTES_FOLLOW = 0x8c };
    if (bytes->size == 0) return false;
    uint8_t first = (uint8_t)*bytes->data;
    bool is_long = first >= FOUR_BYTES_FOLLOW && first <= ONE_BYTE_FOLLOWS;
    size_t size = is_long ? 2 + (size_t)(ONE_BYTE_FOLLOWS - first) : 1;
    if ((first > INT8_MAX && !is_long) || size > bytes->size) return false;
    *count = is_long ? 0 : first;
    for (size_t i = 1; i < size; i++) *count = *count << 8 | (uint8_t)bytes->data[i];
    *bytes = slice_after(*bytes, size);
    return true;
}

static bool take_field(struct slice *bytes, struct slice *field) {
    size_t size;
    if (!take_count(bytes, &size) || size > bytes->size) return false;
    *field = slice_at_most(*bytes, size);
    *bytes = slice_after(*bytes, size);
    return true;
}

/* The file has a mark and a count, and for each token an alias and then the token: an identifier,
 * a password, a kind and a service. `*token` is the first for HDFS, or empty. */
static bool find_token(struct slice bytes, struct slice *token) {
    static const struct slice MARK = {"HDTS\0", 5};
    size_t count;
    *token = (struct slice){0};
    if (!slice_starts_with(bytes, MARK)) return false;
    bytes = slice_after(bytes, MARK.size);
    if (!take_count(&bytes, &count)) return false;
    for (struct slice other, kind; count > 0 && token->size == 0; count--) {
        if (!take_field(&bytes, &other)) return false;
        const char *start = bytes.data;
        bool is_whole = take_field(&bytes, &other);
        is_whole = is_whole && take_field(&bytes, &other) && take_field(&bytes, &kind) &&
                   take_field(&bytes, &other);
        if (!is_whole) return false;
        if (memmem(kind.data, kind.size, "HDFS", strlen("HDFS"))) {
            *token = (struct slice){start, (size_t)(bytes.data - start)};
        }
    }
    return true;
}

static struct slice encode_for_url(struct slice token, struct arena *arena) {
    struct buffer text = {0};
    base64_append(&text, token);
    while (text.size > 0 && text.data[text.size - 1] == '=') text.size--;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '+') text.data[i] = '-';
        if (text.data[i] == '/') text.data[i] = '_';
    }
    struct slice copy = arena_copy(arena, buffer_slice(&text));
    buffer_free(&text);
    return copy;
}

/* Its value is empty if there is none. */
static bool read_token(struct arena *arena, struct secret *secret, struct error *err) {
    const char *path = getenv("HADOOP_TOKEN_FILE_LOCATION");
    if (secret_from_environment(HDFS_TOKEN_SECRET, arena, secret) || !path || !*path) return true;
    struct buffer file = {0};
    struct slice token;
    bool ok = file_read(path, &file, err) &&
              (find_token(buffer_slice(&file), &token) ||
               error_set(err,
                         "%s is not a token file in Hadoop's 'java' format; make one with "
                         "`hdfs fetchdt`",
                         path));
    if (ok) secret->value = encode_for_url(token, arena);
    buffer_free(&file);
    return ok || error_prefix(err, "HADOOP_TOKEN_FILE_LOCATION");
}

bool hdfs_settle(struct storage_settings *storage, struct arena *arena, struct error *err) {
    const char *user = getenv("HADOOP_USER_NAME");
    if (!user || !*user) {
        const struct passwd *account = getpwuid(geteuid());
        if (!account) return error_set(err, "this user has no name; set HADOOP_USER_NAME");
        user = account->pw_name;
    }
    storage->hadoop_user = arena_copy_text(arena, user);
    struct secret token;
    return read_token(arena, &token, err);
}

void hdfs_gather(struct arena *arena, struct secret_list *secrets) {
    struct secret token;
    struct error ignored;
    if (read_token(arena, &token, &ignored) && token.value.size > 0) {
        LIST_PUSH_IN(arena, secrets, token);
    }
}
