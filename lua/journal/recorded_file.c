/* A regular file that is read while recording. */
#include "core/base/memory.h"
#include "lua/journal/handles.h"
#include "lua/journal/world.h"

#include <errno.h>
#include <unistd.h>

struct recorded_file {
    struct journal *journal;
    FILE *real; /* Only its descriptor is used. */
    char *path;
    uint64_t edition;
    bool appends;
    uint64_t position;
    char buffer[BLOCK_BYTES];
};

static struct question question_about(const struct recorded_file *file, enum topic topic,
                                      uint64_t detail) {
    return (struct question){topic, slice_of_text(file->path), file->edition, detail};
}

static ssize_t read_file(void *cookie, char *bytes, size_t size) {
    struct recorded_file *file = cookie;
    struct journal *journal = file->journal;
    struct question question = question_about(file, TOPIC_BLOCK, file->position / BLOCK_BYTES);
    struct slice real;
    struct answer answer = world_read_block(fileno(file->real), question.detail, journal->secrets,
                                            &journal->arena, &real);
    size_t skipped = slice_at_most(real, file->position % BLOCK_BYTES).size;
    size = slice_at_most(real, skipped + size).size - skipped;
    if (size > 0) memcpy(bytes, real.data + skipped, size);
    file->position += size;
    journal_keep_masked(journal, &question, &answer);
    return answer.failure ? -1 : (ssize_t)size;
}

static ssize_t write_file(void *cookie, const char *bytes, size_t size) {
    struct recorded_file *file = cookie;
    int descriptor = fileno(file->real);
    size_t done = 0;
    for (ssize_t count; done < size; done += (size_t)count) {
        count = pwrite(descriptor, bytes + done, size - done, (off_t)(file->position + done));
        if (count <= 0) break;
    }
    file->position += done;
    if (file->appends && done == size) file->position = (uint64_t)lseek(descriptor, 0, SEEK_END);
    return (ssize_t)done;
}

static int seek_file(void *cookie, off64_t *offset, int origin) {
    struct recorded_file *file = cookie;
    int descriptor = fileno(file->real);
    if (origin == SEEK_END) {
        struct question question = question_about(file, TOPIC_SIZE, 0);
        struct answer size = {.number = (uint64_t)lseek(descriptor, 0, SEEK_END)};
        journal_keep(file->journal, &question, &size);
    } else if (origin == SEEK_CUR) {
        lseek(descriptor, (off_t)file->position, SEEK_SET);
    }
    off_t position = lseek(descriptor, *offset, origin);
    if (position < 0) return -1;
    file->position = (uint64_t)(*offset = position);
    return 0;
}

static int close_file(void *cookie) {
    struct recorded_file *file = cookie;
    int outcome = fclose(file->real);
    free(file->path);
    free(file);
    return outcome;
}

FILE *recorded_file_open(struct journal *journal, const char *path, int flags, uint64_t size,
                         FILE *real) {
    static const cookie_io_functions_t FUNCTIONS = {read_file, write_file, seek_file, close_file};
    struct recorded_file *file = memory_zeroed(1, sizeof *file);
    file->journal = journal;
    file->real = real;
    file->path = memory_copy_text(path);
    file->edition = size;
    file->appends = flags & O_APPEND;
    FILE *handle = handle_create(file, flags, FUNCTIONS, real);
    setvbuf(handle, file->buffer, _IOFBF, sizeof file->buffer);
    return handle;
}
