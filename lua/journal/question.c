#include "lua/journal/question.h"

#include "core/base/encoding/varint.h"
#include "core/base/text.h"

#include <limits.h>

enum { SUBJECT_EXCERPT_BYTES = 200 };

static const struct {
    const char *action; /* The subject follows it. */
    bool only_reads;
} TOPICS[TOPIC_COUNT] = {
    [TOPIC_VARIABLE] = {"reads the environment variable ", true},
    [TOPIC_TIME] = {"reads the clock", true},
    [TOPIC_CPU_TIME] = {"calls os.clock", true},
    [TOPIC_ZONE] = {"uses the local time zone", true},
    [TOPIC_OPEN] = {"opens ", true},
    [TOPIC_BLOCK] = {"reads a part of ", true},
    [TOPIC_SIZE] = {"measures ", true},
    [TOPIC_CHUNK] = {"reads more from ", false},
    [TOPIC_STREAM_SEEK] = {"seeks in ", false},
    [TOPIC_EXECUTE] = {"runs the command ", false},
    [TOPIC_PIPE] = {"runs the command ", false},
    [TOPIC_PIPE_END] = {"waits for the command ", false},
    [TOPIC_REMOVE] = {"removes ", false},
    [TOPIC_RENAME] = {"renames ", false},
    [TOPIC_TEMPORARY_NAME] = {"calls os.tmpname", false},
    [TOPIC_SEARCH_PATH] = {"searches package.", false},
    [TOPIC_C_MODULE] = {"loads the C module ", false},
    [TOPIC_SECRET] = {"asks for the secret ", false},
    [TOPIC_HTTP] = {"sends ", false},
    [TOPIC_POSTGRES] = {"asks PostgreSQL: ", false},
};

void question_encode(const struct question *question, struct buffer *out) {
    varint_append(out, question->topic);
    varint_append(out, question->edition);
    varint_append(out, question->detail);
    buffer_append_slice(out, question->subject);
}

bool question_decode(struct slice bytes, struct question *question) {
    uint64_t topic;
    if (!varint_take(&bytes, &topic) || topic >= TOPIC_COUNT) return false;
    if (!varint_take(&bytes, &question->edition)) return false;
    if (!varint_take(&bytes, &question->detail)) return false;
    question->topic = (enum topic)topic;
    question->subject = bytes;
    return true;
}

void answer_encode(const struct answer *answer, struct buffer *out) {
    varint_append(out, (uint64_t)answer->failure);
    varint_append(out, answer->number);
    buffer_append_slice(out, answer->text);
}

bool answer_decode(struct slice bytes, struct answer *answer) {
    uint64_t failure;
    if (!varint_take(&bytes, &failure) || failure > INT_MAX) return false;
    if (!varint_take(&bytes, &answer->number)) return false;
    answer->failure = (int)failure;
    answer->text = bytes;
    return true;
}

bool question_only_reads(const struct question *question) {
    return TOPICS[question->topic].only_reads;
}

void question_describe(const struct question *question, struct buffer *out) {
    bool names_zone = question->topic == TOPIC_ZONE && question->subject.size > 0;
    buffer_append_text(out, names_zone ? "uses the time zone " : TOPICS[question->topic].action);
    text_append_excerpt(out, question->subject, SUBJECT_EXCERPT_BYTES);
}
