/* A regular file in a replay or a rehearsal: blocks from the journal, under the file's shadow. */
#include "core/base/memory.h"
#include "lua/journal/handles.h"
#include "lua/journal/world.h"

#include <errno.h>

struct replayed_file {
    struct journal *journal;
    struct replayed_opening opening; /* It owns the path. */
    uint64_t position;
    /* The block last read. Masks change its length, so the next is placed after it. */
    uint64_t block_index, block_start, block_bytes;
    bool is_last_block;
    char buffer[BLOCK_BYTES];
};

static struct question question_about(const struct replayed_file *file, enum topic topic,
                                      uint64_t detail) {
    const struct replayed_opening *opening = &file->opening;
    if (opening->shadow && !opening->is_recorded) {
        const struct shadow *shadow = opening->shadow;
        return (struct question){topic, slice_of_text(shadow->original_path),
                                 shadow->original_bytes, detail};
    }
    return (struct question){topic, slice_of_text(opening->path), opening->size, detail};
}

/* NULL if the journal knows the file better. */
static const struct shadow *trusted_shadow(const struct replayed_file *file) {
    const struct shadow *shadow = file->opening.shadow;
    if (!shadow || !file->opening.is_recorded) return shadow;
    bool is_outdated =
        !shadow_is_current(shadow, journal_progress(file->journal)) || shadow->is_unknown;
    return is_outdated && flags_read(file->opening.flags) ? NULL : shadow;
}

static void find_block(struct replayed_file *file) {
    uint64_t end = file->block_start + file->block_bytes;
    if (file->position == end && !file->is_last_block) {
        file->block_index++;
        file->block_start = end;
    } else if (file->position < file->block_start || file->position > end) {
        file->block_index = file->position / BLOCK_BYTES;
        file->block_start = file->block_index * BLOCK_BYTES;
    }
}

/* Reads the file as the journal has it. Unless the bytes are needed, their lack is no fault: they
 * are asked for only to keep in step with the recording. */
static ssize_t read_original(struct replayed_file *file, char *bytes, size_t size, bool is_needed) {
    struct answer answer;
    for (find_block(file);; file->block_index++, file->block_start = file->position) {
        struct question question = question_about(file, TOPIC_BLOCK, file->block_index);
        if (!(is_needed ? journal_demand : journal_recall)(file->journal, &question, &answer)) {
            answer = (struct answer){.failure = EIO};
        }
        file->block_bytes = answer.text.size;
        file->is_last_block = answer.number || answer.failure;
        if (file->is_last_block || file->position < file->block_start + file->block_bytes) break;
    }
    if (answer.failure) {
        errno = answer.failure;
        return -1;
    }
    size_t skipped = slice_at_most(answer.text, file->position - file->block_start).size;
    size = slice_at_most(answer.text, skipped + size).size - skipped;
    memcpy(bytes, answer.text.data + skipped, size);
    return (ssize_t)size;
}

static size_t clip(size_t size, uint64_t position, uint64_t end) {
    return position >= end ? 0 : end - position < size ? end - position : size;
}

static ssize_t read_shadowed(struct replayed_file *file, const struct shadow *shadow, char *bytes,
                             size_t size) {
    if (shadow->is_unknown) {
        struct question question = question_about(file, TOPIC_BLOCK, 0);
        journal_halt(file->journal, &question,
                     "which it has written to, and of which the replay lacks the rest; only a run "
                     "can do that");
        errno = EIO;
        return -1;
    }
    size = clip(size, file->position % BLOCK_BYTES, BLOCK_BYTES);
    size = clip(size, file->position, shadow->size);
    size_t needed = clip(size, file->position, shadow->original_bytes);
    memset(bytes, 0, size);
    ssize_t count = read_original(file, bytes, needed, needed > 0);
    if (needed > 0 && count < 0) return -1;
    if (needed > 0 && (size_t)count < needed) size = (size_t)count;
    shadow_overlay(shadow, file->position, bytes, size);
    return (ssize_t)size;
}

static ssize_t read_file(void *cookie, char *bytes, size_t size) {
    struct replayed_file *file = cookie;
    const struct shadow *shadow = trusted_shadow(file);
    ssize_t count =
        shadow ? read_shadowed(file, shadow, bytes, size) : read_original(file, bytes, size, true);
    if (count > 0) file->position += (uint64_t)count;
    return count;
}

static void note_write(const struct replayed_file *file, struct slice text) {
    struct effects *effects = &file->journal->effects;
    const char *path = file->opening.path;
    uint64_t end = file->opening.shadow->size;
    struct slice placed = file->position > end ? text : slice_at_most(text, end - file->position);
    struct slice appended = slice_after(text, placed.size);
    if (placed.size > 0) effects_note(effects, DEED_OVERWRITE, path, file->position, placed);
    if (appended.size > 0) effects_note(effects, DEED_APPEND, path, 0, appended);
}

static ssize_t write_file(void *cookie, const char *bytes, size_t size) {
    struct replayed_file *file = cookie;
    struct shadow *shadow = file->opening.shadow;
    struct slice text = {bytes, size};
    if (file->opening.flags & O_APPEND) file->position = shadow->size;
    if (file->opening.path) note_write(file, text);
    shadow_write(shadow, file->position, text);
    file->position += size;
    return (ssize_t)size;
}

static uint64_t measure(struct replayed_file *file) {
    struct question question = question_about(file, TOPIC_SIZE, 0);
    struct answer answer;
    bool is_recalled = journal_recall(file->journal, &question, &answer);
    const struct shadow *shadow = trusted_shadow(file);
    return shadow ? shadow->size : is_recalled ? answer.number : file->opening.size;
}

static int seek_file(void *cookie, off64_t *offset, int origin) {
    struct replayed_file *file = cookie;
    uint64_t base = origin == SEEK_END ? measure(file) : origin == SEEK_CUR ? file->position : 0;
    off64_t position = (off64_t)(base + (uint64_t)*offset);
    if (position < 0) {
        errno = EINVAL;
        return -1;
    }
    file->position = (uint64_t)(*offset = position);
    return 0;
}

static int close_file(void *cookie) {
    struct replayed_file *file = cookie;
    shadow_release(file->opening.shadow);
    free((char *)file->opening.path);
    free(file);
    return 0;
}

FILE *replayed_file_open(struct journal *journal, const struct replayed_opening *opening) {
    static const cookie_io_functions_t FUNCTIONS = {read_file, write_file, seek_file, close_file};
    struct replayed_file *file = memory_zeroed(1, sizeof *file);
    file->journal = journal;
    file->opening = *opening;
    file->opening.path = opening->path ? memory_copy_text(opening->path) : NULL;
    file->opening.shadow = shadow_share(opening->shadow);
    file->is_last_block = true;
    if ((opening->flags & O_APPEND) && !flags_read(opening->flags)) {
        file->position = opening->shadow->size;
    }
    FILE *handle = handle_create(file, opening->flags, FUNCTIONS, NULL);
    setvbuf(handle, file->buffer, _IOFBF, sizeof file->buffer);
    return handle;
}
