#include "core/model/join_count.h"

#include "core/base/encoding/key.h"
#include "core/base/text.h"

enum { TOKEN_LIMIT = 8 };

static void append_type(struct buffer *name, struct slice key) {
    static const char *const WORDS[] = {
        [KEY_END] = "",         [KEY_BOOLEAN] = "boolean", [KEY_INTEGER] = "number",
        [KEY_FLOAT] = "number", [KEY_STRING] = "string",   [KEY_ARRAY_START] = "[",
        [KEY_ARRAY_END] = "]",
    };
    struct buffer scratch = {0};
    enum key_kind last = KEY_ARRAY_START;
    int depth = 0, tokens = 0;
    do {
        enum key_kind kind = key_take(&key, &scratch).kind;
        if (last != KEY_ARRAY_START && kind != KEY_ARRAY_END) buffer_append_text(name, ", ");
        buffer_append_text(name, WORDS[kind]);
        depth += (kind == KEY_ARRAY_START) - (kind == KEY_ARRAY_END);
        last = kind;
    } while (depth > 0 && ++tokens < TOKEN_LIMIT);
    if (depth > 0) buffer_append_text(name, "...");
    buffer_free(&scratch);
}

void join_count_name(struct buffer *name, const char *what, const char *input, struct slice key) {
    name->size = 0;
    buffer_append_text(name, what);
    buffer_append_byte(name, ' ');
    buffer_append_text(name, input);
    buffer_append_text(name, " (");
    append_type(name, key);
    buffer_append_text(name, " keys)");
}

const char *join_count_type(const char *name, const char *input) {
    return text_after(text_after(text_after(name, JOIN_COUNT_ALL " "), input), " (");
}

bool join_count_types_clash(const char *left, const char *right) {
    for (; *left && *left == *right; right++) left++;
    return (text_after(left, "number") && text_after(right, "string")) ||
           (text_after(left, "string") && text_after(right, "number"));
}
