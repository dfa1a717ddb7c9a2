/* A stream is journalled read by read. Each question carries a digest of all that came before, so a
 * replay never splices together the output of two runs of a command. */
#include "core/base/file.h"
#include "core/base/memory.h"
#include "lua/journal/cuts.h"
#include "lua/journal/handles.h"

#include <errno.h>
#include <unistd.h>
#include <xxhash.h>

struct journalled_stream {
    struct journal *journal;
    struct stream_opening opening; /* It owns the name. */
    uint64_t digest;
    struct buffer withheld; /* Recording: read, but perhaps the start of a secret. */
    struct slice unread;    /* Replaying: the rest of a chunk. */
};

static struct question question_about(const struct journalled_stream *stream, enum topic topic,
                                      uint64_t detail) {
    return (struct question){topic, slice_of_text(stream->opening.name), stream->digest, detail};
}

static void pass_chunk(struct journalled_stream *stream, struct slice chunk) {
    if (chunk.size == 0) return;
    stream->digest = XXH3_64bits_withSeed(chunk.data, chunk.size, stream->digest);
}

static void keep_chunk(struct journalled_stream *stream, struct answer answer) {
    struct question question = question_about(stream, TOPIC_CHUNK, 0);
    pass_chunk(stream, answer.text);
    journal_keep_masked(stream->journal, &question, &answer);
}

static void keep_withheld(struct journalled_stream *stream, size_t size, bool is_cut) {
    if (size == 0) return;
    struct journal *journal = stream->journal;
    struct slice text = {stream->withheld.data, size};
    text = (is_cut ? secrets_mask_cut : secrets_mask)(journal->secrets, text, &journal->arena);
    keep_chunk(stream, (struct answer){.text = text});
    buffer_consume(&stream->withheld, size);
}

static ssize_t read_recorded(void *cookie, char *bytes, size_t size) {
    struct journalled_stream *stream = cookie;
    ssize_t count = read(fileno(stream->opening.real), bytes, size);
    if (count <= 0) {
        int failure = count < 0 ? errno : 0;
        keep_withheld(stream, stream->withheld.size, true);
        keep_chunk(stream, (struct answer){.failure = failure});
        return count;
    }
    buffer_append(&stream->withheld, bytes, (size_t)count);
    size_t safe = cuts_last_safe(stream->journal->secrets, buffer_slice(&stream->withheld));
    keep_withheld(stream, safe, false);
    return count;
}

static ssize_t read_replayed(void *cookie, char *bytes, size_t size) {
    struct journalled_stream *stream = cookie;
    struct journal *journal = stream->journal;
    if (stream->unread.size == 0) {
        struct question question = question_about(stream, TOPIC_CHUNK, 0);
        struct answer answer;
        if (journal->mode == MODE_REHEARSE) {
            if (!journal_recall(journal, &question, &answer)) return 0;
        } else if (!journal_demand(journal, &question, &answer)) {
            answer = (struct answer){.failure = EIO};
        }
        if (answer.failure) {
            errno = answer.failure;
            return -1;
        }
        pass_chunk(stream, stream->unread = answer.text);
    }
    size = slice_at_most(stream->unread, size).size;
    memcpy(bytes, stream->unread.data, size);
    stream->unread = slice_after(stream->unread, size);
    return (ssize_t)size;
}

static ssize_t write_recorded(void *cookie, const char *bytes, size_t size) {
    const struct journalled_stream *stream = cookie;
    bool is_written = file_write_all(fileno(stream->opening.real), (struct slice){bytes, size});
    return is_written ? (ssize_t)size : 0;
}

static ssize_t write_replayed(void *cookie, const char *bytes, size_t size) {
    const struct journalled_stream *stream = cookie;
    journal_note(stream->journal, stream->opening.is_command ? DEED_FEED : DEED_APPEND,
                 stream->opening.name, (struct slice){bytes, size});
    return (ssize_t)size;
}

static struct question seeking(const struct journalled_stream *stream, off64_t offset, int origin) {
    return question_about(stream, TOPIC_STREAM_SEEK, (uint64_t)offset << 2 | (uint64_t)origin);
}

/* Few streams can seek, so only a success is kept. */
static int seek_recorded(void *cookie, off64_t *offset, int origin) {
    const struct journalled_stream *stream = cookie;
    struct question question = seeking(stream, *offset, origin);
    *offset = lseek(fileno(stream->opening.real), *offset, origin);
    if (*offset < 0) return -1;
    journal_keep(stream->journal, &question, &(struct answer){.number = (uint64_t)*offset});
    return 0;
}

static int seek_replayed(void *cookie, off64_t *offset, int origin) {
    const struct journalled_stream *stream = cookie;
    struct question question = seeking(stream, *offset, origin);
    struct answer answer;
    if (!journal_recall(stream->journal, &question, &answer)) {
        errno = ESPIPE;
        return -1;
    }
    *offset = (off64_t)answer.number;
    return 0;
}

static int close_stream(void *cookie) {
    struct journalled_stream *stream = cookie;
    keep_withheld(stream, stream->withheld.size, true);
    int outcome = stream->opening.owns_real ? fclose(stream->opening.real) : 0;
    buffer_free(&stream->withheld);
    free((char *)stream->opening.name);
    free(stream);
    return outcome;
}

FILE *journalled_stream_open(struct journal *journal, const struct stream_opening *opening) {
    static const cookie_io_functions_t RECORDED = {read_recorded, write_recorded, seek_recorded,
                                                   close_stream};
    static const cookie_io_functions_t REPLAYED = {read_replayed, write_replayed, seek_replayed,
                                                   close_stream};
    struct journalled_stream *stream = memory_zeroed(1, sizeof *stream);
    stream->journal = journal;
    stream->opening = *opening;
    stream->opening.name = memory_copy_text(opening->name);
    stream->digest = opening->is_command;
    return handle_create(stream, opening->flags, opening->real ? RECORDED : REPLAYED,
                         opening->real);
}
