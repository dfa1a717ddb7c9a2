#include "core/client/query/answer_json.h"

#include "core/base/encoding/json.h"

#include <inttypes.h>

static void append_text(struct buffer *out, const char *before, const char *text) {
    buffer_append_text(out, before);
    json_append_string(out, slice_of_text(text), JSON_REPLACE_INVALID);
}

static const char *comma_at(size_t index) {
    return index > 0 ? "," : "";
}

void answer_append_json_value(struct buffer *out, struct value value) {
    if (value.kind == VALUE_STRING) {
        json_append_string(out, value_bytes(value), JSON_REPLACE_INVALID);
    } else {
        value_append_text(out,
                          value.kind == VALUE_FLOAT && isinf(value.real) ? value_null() : value);
    }
}

static void append_row(struct buffer *out, const struct value *row, size_t width) {
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < width; i++) {
        buffer_append_text(out, comma_at(i));
        answer_append_json_value(out, row[i]);
    }
    buffer_append_byte(out, ']');
}

static void append_rows(struct buffer *out, const char *key, const struct answer_rows *rows) {
    buffer_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < rows->count; i++) {
        buffer_append_text(out, comma_at(i));
        append_row(out, answer_row(rows, i), rows->width);
    }
    buffer_append_byte(out, ']');
}

static void append_columns(struct buffer *out, const struct relation *relation) {
    buffer_append_text(out, ",\"columns\":[");
    for (size_t i = 0; i < relation->width; i++) {
        append_text(out, comma_at(i), relation->columns[i].name);
    }
    buffer_append_byte(out, ']');
}

static void append_heading(struct buffer *out, const struct answer *answer,
                           const struct answer_table *table) {
    const struct relation *relation = table->relation;
    append_text(out, "{\"name\":", relation->name);
    append_text(out, ",\"kind\":",
                relation->is_invariant ? "invariant"
                : relation->is_alert   ? "alert"
                                       : "output");
    if (relation->is_invariant) {
        append_text(out, ",\"verdict\":",
                    answer_is_partial(answer) ? "unknown"
                    : table->rows.count       ? "violated"
                                              : "holds");
    }
    append_columns(out, relation);
}

static void append_remarks(struct buffer *out, const char *key, const char *text_key,
                           const struct node_remark_list *remarks) {
    buffer_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < remarks->count; i++) {
        buffer_append_text(out, comma_at(i));
        append_text(out, "{\"node\":", remarks->items[i].node);
        buffer_format(out, ",\"%s\":", text_key);
        append_text(out, "", remarks->items[i].text);
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, ']');
}

static void append_drops(struct buffer *out, const struct drop_list *drops) {
    buffer_append_text(out, ",\"dropped\":[");
    for (size_t i = 0; i < drops->count; i++) {
        buffer_append_text(out, comma_at(i));
        append_text(out, "{\"rule\":", drops->items[i].rule->title);
        append_text(out, ",\"cause\":", drop_cause_phrase(drops->items[i].cause));
        buffer_format(out, ",\"count\":%" PRIu64 "}", drops->items[i].count);
    }
    buffer_append_byte(out, ']');
}

static void append_circumstances(struct buffer *out, const struct answer *answer) {
    buffer_format(out, ",\"partial\":%s,\"nodes\":[", answer_is_partial(answer) ? "true" : "false");
    for (size_t i = 0; i < answer->nodes.count; i++) {
        append_text(out, comma_at(i), answer->nodes.items[i]);
    }
    buffer_append_byte(out, ']');
    append_remarks(out, "missing", "reason", &answer->missing);
    append_remarks(out, "notes", "text", &answer->notes);
    append_drops(out, &answer->drops);
    buffer_format(out,
                  ",\"round\":%" PRIu64 ",\"now_ms\":%" PRId64 ",\"elapsed_ms\":%" PRIu64
                  ",\"bytes_read\":%" PRIu64 ",\"bytes_sent\":%" PRIu64,
                  answer->round, answer->now_ms, answer->elapsed_ms, answer->bytes_read,
                  answer->bytes_sent);
}

/* `changes` is NULL for all of the rows. */
static void append_answer(struct buffer *out, const struct answer *answer,
                          const struct answer_changes *changes) {
    buffer_append_text(out, "{\"outputs\":[");
    for (size_t i = 0; i < answer->tables.count; i++) {
        buffer_append_text(out, comma_at(i));
        append_heading(out, answer, &answer->tables.items[i]);
        if (changes) {
            append_rows(out, "added", &changes->tables.items[i].added);
            append_rows(out, "removed", &changes->tables.items[i].removed);
        } else {
            append_rows(out, "rows", &answer->tables.items[i].rows);
        }
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, ']');
    append_circumstances(out, answer);
    buffer_append_byte(out, '}');
}

void answer_append_json(struct buffer *out, const struct answer *answer) {
    append_answer(out, answer, NULL);
}

void answer_append_json_changes(struct buffer *out, const struct answer *answer,
                                const struct answer_changes *changes) {
    append_answer(out, answer, changes);
}

void answer_append_json_alert(struct buffer *out, const struct relation *alert,
                              const struct value *row, const char *state, int64_t now_ms) {
    append_text(out, "{\"alert\":", alert->name);
    append_text(out, ",\"state\":", state);
    append_columns(out, alert);
    buffer_append_text(out, ",\"row\":");
    append_row(out, row, alert->width);
    buffer_format(out, ",\"now_ms\":%" PRId64 "}", now_ms);
}
