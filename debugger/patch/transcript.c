#include "debugger/patch/transcript.h"

#include "core/base/encoding/json.h"
#include "core/base/encoding/key.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <xxhash.h>

/* The digest is a sum, so that order counts only where it goes into a term. These set terms apart.
 */
enum { SEED_EFFECTS = 1, SEED_COUNT, SEED_FOLD, SEED_EMIT };

void transcript_clear(struct transcript *transcript) {
    transcript->digest = transcript->emit_count = transcript->text.size = 0;
}

static uint64_t hash(struct slice bytes, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

static bool is_full(const struct transcript *transcript) {
    return transcript->text.size >= TRANSCRIPT_LIMIT_BYTES;
}

/* Unlike a row of the result, this tells 1 from "1". */
static void append_key(struct transcript *transcript, struct slice key) {
    struct buffer *out = &transcript->text;
    enum key_kind last = KEY_ARRAY_START;
    for (struct key_token token; (token = key_take(&key, &transcript->scratch)).kind != KEY_END;
         last = token.kind) {
        if (last != KEY_ARRAY_START && token.kind != KEY_ARRAY_END) buffer_append_byte(out, ',');
        switch (token.kind) {
        case KEY_BOOLEAN: buffer_append_text(out, token.boolean ? "true" : "false"); break;
        case KEY_INTEGER: text_append_integer(out, token.integer); break;
        case KEY_FLOAT: text_append_float(out, token.real); break;
        case KEY_STRING: json_append_string(out, token.string, JSON_KEEP_INVALID); break;
        default: buffer_append_byte(out, token.kind == KEY_ARRAY_START ? '[' : ']');
        }
    }
}

static void append_value(struct transcript *transcript, struct slice value, const char *ending) {
    msgpack_object object;
    if (pack_read(&transcript->reader, value, &object)) {
        json_append(&transcript->text, &object, JSON_KEEP_INVALID, true);
    }
    buffer_append_text(&transcript->text, ending);
}

void transcript_add_emit(struct transcript *transcript, struct slice key, struct slice value) {
    uint64_t position = transcript->ignores_order ? 0 : transcript->emit_count++;
    transcript->digest += hash(value, hash(key, SEED_EMIT + position));
    if (is_full(transcript)) return;
    buffer_append_text(&transcript->text, "emit(");
    struct slice group = transcript->has_sorting_keys ? key_group(key, &transcript->scratch) : key;
    if (!key_is_absent(group)) {
        append_key(transcript, group);
        buffer_append_text(&transcript->text, ", ");
    }
    append_value(transcript, value, group.size < key.size ? ") ordered by " : ")");
    append_key(transcript, slice_after(key, group.size));
    buffer_append_byte(&transcript->text, '\n');
}

void transcript_add_fold(struct transcript *transcript, const struct slice *values,
                         struct slice result) {
    transcript->digest += hash(result, SEED_FOLD);
    if (is_full(transcript)) return;
    buffer_append_text(&transcript->text, "combine(");
    append_value(transcript, values[0], ", ");
    append_value(transcript, values[1], result.size ? ") gives " : ") fails");
    append_value(transcript, result, "\n");
}

void transcript_add_counts(struct transcript *transcript, const struct counter_list *before,
                           const struct counter_list *after) {
    for (size_t index = 0; index < after->count; index++) {
        const struct counter *counter = &after->items[index];
        uint64_t added = (uint64_t)counter->value;
        if (index < before->count) added -= (uint64_t)before->items[index].value;
        if (added == 0) continue;
        struct slice name = slice_of_text(counter->name);
        transcript->digest += hash(name, hash(name, SEED_COUNT) + added);
        if (is_full(transcript)) continue;
        buffer_append_text(&transcript->text, "darn.count(");
        json_append_string(&transcript->text, name, JSON_KEEP_INVALID);
        buffer_format(&transcript->text, ", %" PRId64 ")\n", (int64_t)added);
    }
}

void transcript_add_effects(struct transcript *transcript, struct slice effects) {
    transcript->digest += hash(effects, SEED_EFFECTS);
    if (!is_full(transcript)) buffer_append_slice(&transcript->text, effects);
}
