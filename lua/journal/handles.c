#include "lua/journal/handles.h"

#include "core/base/memory.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

static int flags_of(const char *mode) {
    int creation = *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : 0;
    return creation | (mode[1] == '+' ? O_RDWR : creation ? O_WRONLY : O_RDONLY);
}

static const char *mode_of(int flags) {
    if (!flags_write(flags)) return "r";
    if (flags & O_APPEND) return flags_read(flags) ? "a+" : "a";
    return flags_read(flags) ? "r+" : "w";
}

FILE *handle_create(void *cookie, int flags, cookie_io_functions_t functions, FILE *real) {
    FILE *file = fopencookie(cookie, mode_of(flags), functions);
    if (!file) memory_exhausted(sizeof(FILE));
    if (real) file->_fileno = fileno(real);
    return file;
}

luaL_Stream *handle_push(lua_State *L, size_t bytes) {
    luaL_Stream *stream = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    luaL_setmetatable(L, LUA_FILEHANDLE);
    return stream;
}

/* A file in /proc is made up anew for each read that does not follow the last. */
static uint64_t size_of(FILE *real) {
    struct stat status;
    struct statfs system;
    if (fstat(fileno(real), &status) != 0 || !S_ISREG(status.st_mode)) return SIZE_OF_STREAM;
    bool is_made_up = status.st_size == 0 && fstatfs(fileno(real), &system) == 0 &&
                      system.f_type == PROC_SUPER_MAGIC;
    return is_made_up ? SIZE_OF_STREAM : (uint64_t)status.st_size;
}

static struct question opening_of(const char *path, int flags) {
    return (struct question){TOPIC_OPEN, slice_of_text(path), .detail = (uint64_t)flags};
}

static FILE *open_recorded(struct journal *journal, const char *path, const char *mode) {
    int flags = flags_of(mode);
    struct question question = opening_of(path, flags);
    if (flags_write(flags)) journal_expect_effect(journal);
    FILE *real = fopen(path, mode);
    struct answer answer = {.failure = real ? 0 : errno};
    if (real) answer.number = size_of(real);
    journal_keep(journal, &question, &answer);
    if (!real || !flags_read(flags)) return real;
    if (answer.number != SIZE_OF_STREAM) {
        return recorded_file_open(journal, path, flags, answer.number, real);
    }
    return journalled_stream_open(journal,
                                  &(struct stream_opening){path, flags, real, .owns_real = true});
}

/* How an opening that neither the journal nor a shadow knows would go. */
static struct answer foresee(struct journal *journal, const char *path, int flags,
                             bool *is_unknown) {
    struct question reading = opening_of(path, O_RDONLY);
    struct answer answer = {0};
    if (flags & O_TRUNC) return answer;
    if (!(flags & O_CREAT)) {
        return journal_demand(journal, &reading, &answer) ? answer
                                                          : (struct answer){.failure = EIO};
    }
    *is_unknown = !journal_consult(journal, &reading, &answer);
    return *is_unknown || answer.failure ? (struct answer){0} : answer;
}

/* Readies the shadow of a file that is opened for writing. */
static struct shadow *prepare_shadow(struct journal *journal, const char *path, int flags,
                                     uint64_t size) {
    struct shadow *shadow = shadows_find(&journal->shadows, path);
    if (!shadow || shadow->is_absent) {
        shadow = shadow_create(path, shadow ? 0 : size, journal_progress(journal));
        shadows_put(&journal->shadows, path, shadow);
    }
    if (flags & O_TRUNC) shadow_truncate(shadow, journal_progress(journal));
    return shadow;
}

static FILE *open_replayed(struct journal *journal, const char *path, int flags) {
    struct question question = opening_of(path, flags);
    struct answer answer = {0};
    bool is_recorded = journal_recall(journal, &question, &answer), is_unknown = false;
    struct shadow *shadow = shadows_find(&journal->shadows, path);
    if (shadow && is_recorded && !shadow_is_current(shadow, journal_progress(journal))) {
        shadows_put(&journal->shadows, path, shadow = NULL);
    }
    if (!shadow && !is_recorded) answer = foresee(journal, path, flags, &is_unknown);
    if (shadow && shadow->is_absent && !(flags & O_CREAT)) answer.failure = ENOENT;
    if (shadow && !shadow->is_absent && answer.failure == ENOENT) {
        answer.failure = 0;
        is_recorded = false;
    }
    if (answer.failure) {
        errno = answer.failure;
        return NULL;
    }
    if (flags & O_TRUNC) journal_note(journal, DEED_REPLACE, path, (struct slice){0});
    if (answer.number == SIZE_OF_STREAM) {
        return journalled_stream_open(journal,
                                      &(struct stream_opening){.name = path, .flags = flags});
    }
    if (flags_write(flags)) shadow = prepare_shadow(journal, path, flags, answer.number);
    if (shadow && is_unknown) shadow->is_unknown = true;
    return replayed_file_open(
        journal, &(struct replayed_opening){path, flags, is_recorded, answer.number, shadow});
}

FILE *handle_open(struct journal *journal, const char *path, const char *mode) {
    if (journal_is_recording(journal)) return open_recorded(journal, path, mode);
    return open_replayed(journal, path, flags_of(mode));
}
