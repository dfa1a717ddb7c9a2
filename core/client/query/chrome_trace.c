#include "core/client/query/chrome_trace.h"

#include "core/base/embedded.h"
#include "core/base/encoding/json.h"
#include "core/client/query/answer_json.h"

enum { NODE, TIME, NAME, REST };

/* Each node is a process with two threads, since what has a duration must nest within its own. */
enum { TASK_THREAD = 1, MARK_THREAD };

struct slice chrome_trace_query(void) {
    const struct embedded_file *file = embedded_find("debugger/query/chrome_trace.ndlog");
    return (struct slice){file->data, file->size};
}

static long long microseconds_of(struct value milliseconds) {
    return llround(value_as_double(milliseconds) * 1000);
}

/* Viewers want threads' numbers to differ between processes too. */
static void append_place(struct buffer *out, size_t process, size_t thread) {
    buffer_format(out, "{\"pid\":%zu,\"tid\":%zu", 10 * process, 10 * process + thread);
}

static void append_title(struct buffer *out, size_t process, size_t thread, const char *title) {
    append_place(out, process, thread);
    buffer_format(out, ",\"ph\":\"M\",\"name\":\"%s_name\",\"args\":{\"name\":",
                  thread ? "thread" : "process");
    json_append_string(out, slice_of_text(title), JSON_REPLACE_INVALID);
    buffer_append_text(out, "}},\n");
}

static void append_arguments(struct buffer *out, const struct relation *kind,
                             const struct value *row, size_t first) {
    buffer_append_text(out, ",\"args\":{");
    for (size_t i = first, count = 0; i < kind->width; i++) {
        if (row[i].kind == VALUE_NULL) continue;
        buffer_format(out, "%s\"%s\":", count++ ? "," : "", kind->columns[i].name);
        answer_append_json_value(out, row[i]);
    }
    buffer_append_byte(out, '}');
}

static void append_event(struct buffer *out, size_t process, const struct relation *kind,
                         const struct value *row) {
    bool lasts = strcmp(kind->columns[REST].name, "ms") == 0;
    bool is_counter = strcmp(kind->name, "counter") == 0;
    if (is_counter && row[REST].kind == VALUE_NULL) return;
    append_place(out, process, lasts ? TASK_THREAD : MARK_THREAD);
    buffer_format(out, ",\"cat\":\"%s\",\"ts\":%lld,\"name\":", kind->name,
                  microseconds_of(row[TIME]));
    answer_append_json_value(out, row[NAME]);
    if (lasts) {
        buffer_format(out, ",\"ph\":\"X\",\"dur\":%lld", microseconds_of(row[REST]));
    } else {
        buffer_append_text(out, is_counter ? ",\"ph\":\"C\"" : ",\"ph\":\"i\",\"s\":\"t\"");
    }
    append_arguments(out, kind, row, REST + lasts);
    buffer_append_text(out, "},\n");
}

/* From 1. */
static size_t process_of(const struct text_list *nodes, struct value node) {
    size_t index = 0;
    while (index < nodes->count && !value_equal(node, value_text(nodes->items[index]))) index++;
    return index + 1;
}

static void append_table(struct buffer *out, const struct text_list *nodes,
                         const struct answer_table *table) {
    struct value node = value_null();
    for (size_t i = 0, process = 0; i < table->rows.count; i++) {
        const struct value *row = answer_row(&table->rows, i);
        if (!value_equal(node, row[NODE])) process = process_of(nodes, node = row[NODE]);
        append_event(out, process, table->relation, row);
    }
}

void chrome_trace_append(struct buffer *out, const struct answer *answer) {
    buffer_append_text(out, "{\"traceEvents\":[\n");
    size_t start = out->size;
    for (size_t process = 1; process <= answer->nodes.count; process++) {
        append_title(out, process, 0, answer->nodes.items[process - 1]);
        append_title(out, process, TASK_THREAD, "tasks");
        append_title(out, process, MARK_THREAD, "operations");
    }
    LIST_EACH (table, &answer->tables) append_table(out, &answer->nodes, table);
    if (out->size > start) out->size -= strlen(",\n");
    buffer_append_text(out, "\n]}\n");
}
