/* Lines that a pattern cuts into fields: the query's own, or a ready one. */
#include "core/base/text.h"
#include "debugger/query/adapters/decoder.h"
#include "debugger/query/adapters/level.h"
#include "debugger/query/language/query_regex.h"
#include "storage/csv/rows.h"

struct regex_decoder {
    struct decoder decoder;
    struct query_regex *regex;
    size_t groups[PROGRAM_WIDTH_LIMIT]; /* By column; 0 for none. */
};

static enum decoded decode(struct decoder *decoder, struct slice line, struct value *row,
                           struct error *err) {
    struct regex_decoder *self = (struct regex_decoder *)decoder;
    enum query_regex_outcome outcome = query_regex_search(self->regex, line);
    if (outcome == QUERY_REGEX_RAN_AWAY) {
        error_format(err, "the adapter's pattern backtracks too much; avoid a repeat in a repeat");
        return DECODED_FATAL;
    }
    if (outcome == QUERY_REGEX_MISSED) {
        if (csv_row_is_blank(line, ' ')) return DECODED_NOTHING;
        error_format(err, "the line does not match the adapter's pattern");
        return DECODED_BAD;
    }
    LIST_EACH (column, &decoder->fields.filled) {
        size_t group = self->groups[*column];
        struct slice text = group ? query_regex_group(self->regex, group) : (struct slice){0};
        if (!fields_set_text(&decoder->fields, row, *column, text, err)) return DECODED_BAD;
    }
    return DECODED_ROW;
}

static void release(struct decoder *decoder) {
    query_regex_free(((struct regex_decoder *)decoder)->regex);
}

static bool compile(struct regex_decoder *self, const char *pattern, struct error *err) {
    self->decoder.decode = decode;
    self->decoder.release = release;
    self->regex = query_regex_compile(slice_of_text(pattern), QUERY_REGEX_ONE_TEXT, err);
    return self->regex != NULL;
}

static bool open_regex(struct decoder *decoder, const char *pattern, struct error *err) {
    struct regex_decoder *self = (struct regex_decoder *)decoder;
    if (!compile(self, pattern, err)) return false;
    const struct number_list *filled = &decoder->fields.filled;
    size_t count = query_regex_group_count(self->regex);
    if (count > filled->count || (count == 0 && filled->count > 0)) {
        return error_set(err,
                         "the pattern has %s, but %s has %s to fill; write (...) for each field, "
                         "and (?:...) for other groups",
                         text_counted(count, "group").text, decoder->fields.relation->name,
                         text_counted(filled->count, "field").text);
    }
    for (size_t i = 0; i < count; i++) self->groups[filled->items[i]] = i + 1;
    return true;
}

/* `names` are those of the groups from 1. Any after the last group are the caller's to fill. */
static bool open_ready(struct regex_decoder *self, const char *pattern, const char *const *names,
                       struct error *err) {
    const struct fields *fields = &self->decoder.fields;
    if (!fields_check_known(fields, names, err) || !compile(self, pattern, err)) return false;
    for (size_t i = 0; i < query_regex_group_count(self->regex); i++) {
        size_t column = relation_find_column(fields->relation, slice_of_text(names[i]));
        if (column != NO_COLUMN) self->groups[column] = i + 1;
    }
    return true;
}

static enum likeness_to_line likeness(const struct decoder *decoder, size_t column) {
    return ((const struct regex_decoder *)decoder)->groups[column] ? PART_OF_LINE : UNLIKE_LINE;
}

const struct adapter_kind REGEX_ADAPTER = {.name = "regex",
                                           .detail = "a pattern",
                                           .needs_detail = true,
                                           .decoder_bytes = sizeof(struct regex_decoder),
                                           .open = open_regex,
                                           .likeness = likeness};

/* syslog: RFC 5424, and then RFC 3164 as daemons and journalctl write it. Within (?|...) each
 * branch numbers its groups anew. */

static const char SYSLOG_PATTERN[] =
    "^(?|<(\\d{1,3})>1 (\\S+) (\\S+) (\\S+) (?:(\\d+)|\\S+) \\S+ "
    "(?:-|(?:\\[(?:[^]\\\\]++|\\\\.)*+\\])+) ?(?:\xef\xbb\xbf)?(.*)"
    "|(?:<(\\d{1,3})>)?([A-Z][a-z]{2} +\\d+ \\d\\d:\\d\\d:[\\d.]+|\\d{4}-\\d\\d-\\d\\dT\\S+) "
    "(\\S+) "
    "(?:([^\\s:[]+)(?:\\[(\\d+)\\])?: ?)?(.*))";
static const char *const SYSLOG_FIELDS[] = {"priority", "ts",   "host",  "program",
                                            "pid",      "text", "level", NULL};
enum { PRIORITY_GROUP = 1, TEXT_GROUP = 6 };

struct syslog_decoder {
    struct regex_decoder regex;
    size_t level_column;
};

static enum decoded decode_syslog(struct decoder *decoder, struct slice line, struct value *row,
                                  struct error *err) {
    const struct syslog_decoder *self = (struct syslog_decoder *)decoder;
    enum decoded outcome = decode(decoder, line, row, err);
    if (outcome != DECODED_ROW || self->level_column == NO_COLUMN) return outcome;
    struct slice priority = query_regex_group(self->regex.regex, PRIORITY_GROUP);
    const char *level = priority.data /* It ends at a ">". */
                            ? level_of_priority(strtoul(priority.data, NULL, 10))
                            : level_find(query_regex_group(self->regex.regex, TEXT_GROUP));
    row[self->level_column] = level ? value_text(level) : value_null();
    return DECODED_ROW;
}

static bool open_syslog(struct decoder *decoder, const char *detail, struct error *err) {
    (void)detail;
    struct syslog_decoder *self = (struct syslog_decoder *)decoder;
    if (!open_ready(&self->regex, SYSLOG_PATTERN, SYSLOG_FIELDS, err)) return false;
    decoder->decode = decode_syslog;
    return fields_find_typed(&decoder->fields, "level", COLUMN_STRING, &self->level_column, err);
}

const struct adapter_kind SYSLOG_ADAPTER = {.name = "syslog",
                                            .decoder_bytes = sizeof(struct syslog_decoder),
                                            .open = open_syslog,
                                            .likeness = likeness};

/* strace: a row for each call that returns. The first two branches are lines that stand for none:
 * signals, exits and strace's own remarks, and the first half of an interrupted call. */

static const char STRACE_PATTERN[] =
    "^(?|\\[pid +(\\d+)\\] |(\\d+) +)?(?:(\\d\\d:\\d\\d:[\\d.]+|\\d{9,}\\.\\d+) | *\\d+\\.\\d+ )?"
    "(?:(?:---|\\+\\+\\+|strace:) .*"
    "|.*<(?:unfinished|detached) \\.\\.\\.>"
    "|(?|(\\w+)\\(|<\\.\\.\\. (\\w+) resumed> ?)(.*)\\) += (-?\\w+|\\?)(?: (E[A-Z0-9_]+))?"
    ".*?(?: <(\\d+\\.\\d+)>)?)$";
static const char *const STRACE_FIELDS[] = {"pid",    "ts",    "call",    "args",
                                            "result", "error", "seconds", NULL};
enum { CALL_GROUP = 3 };

static enum decoded decode_strace(struct decoder *decoder, struct slice line, struct value *row,
                                  struct error *err) {
    enum decoded outcome = decode(decoder, line, row, err);
    const struct query_regex *regex = ((struct regex_decoder *)decoder)->regex;
    bool is_no_call = outcome == DECODED_ROW && !query_regex_group(regex, CALL_GROUP).data;
    return is_no_call ? DECODED_NOTHING : outcome;
}

static bool open_strace(struct decoder *decoder, const char *detail, struct error *err) {
    (void)detail;
    if (!open_ready((struct regex_decoder *)decoder, STRACE_PATTERN, STRACE_FIELDS, err))
        return false;
    decoder->decode = decode_strace;
    return true;
}

const struct adapter_kind STRACE_ADAPTER = {.name = "strace",
                                            .decoder_bytes = sizeof(struct regex_decoder),
                                            .open = open_strace,
                                            .likeness = likeness};
