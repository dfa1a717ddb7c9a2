#include "lua/journal/world.h"

#include "core/base/file.h"
#include "lua/journal/cuts.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct answer world_read_block(int descriptor, uint64_t index, const struct secret_list *secrets,
                               struct arena *arena, struct slice *real) {
    size_t margin = cuts_margin(secrets);
    size_t lead = MIN(margin, index * BLOCK_BYTES);
    size_t room = lead + BLOCK_BYTES + margin;
    char *bytes = arena_allocate(arena, room);
    ssize_t count = pread(descriptor, bytes, room, (off_t)(index * BLOCK_BYTES - lead));
    *real = (struct slice){0};
    if (count < 0) return (struct answer){.failure = errno};

    struct slice window = {bytes, (size_t)count};
    size_t start = MIN(lead, window.size), end = MIN(lead + BLOCK_BYTES, window.size);
    *real = slice_after(slice_at_most(window, end), start);
    struct slice owned = slice_after(slice_at_most(window, cuts_after_secret(secrets, window, end)),
                                     cuts_after_secret(secrets, window, start));
    return (struct answer){.number = real->size < BLOCK_BYTES,
                           .text = secrets_mask(secrets, owned, arena)};
}

static struct answer answer_from_file(const struct question *question, const char *path,
                                      const struct secret_list *secrets, struct arena *arena) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) return (struct answer){.failure = errno};
    struct answer answer = {0};
    struct slice real;
    struct stat status;
    if (question->topic == TOPIC_BLOCK) {
        answer = world_read_block(descriptor, question->detail, secrets, arena, &real);
    } else if (fstat(descriptor, &status) == 0) {
        answer.number = (uint64_t)status.st_size;
    } else {
        answer.failure = errno;
    }
    close(descriptor);
    return answer;
}

/* Finds the zone as the C library does. "" is the local one. */
static struct slice read_zone(const char *wanted, struct arena *arena) {
    const char *name = *wanted ? wanted : getenv("TZ"), *folder = getenv("TZDIR");
    const char *path = name ? name + (*name == ':') : "/etc/localtime";
    if (*path != '/') {
        path = arena_format(arena, "%s/%s", folder ? folder : "/usr/share/zoneinfo", path);
    }
    struct buffer file = {0};
    struct error err;
    bool is_file = file_read(path, &file, &err) &&
                   slice_starts_with(buffer_slice(&file), slice_of_text("TZif"));
    struct slice zone = is_file ? buffer_slice(&file) : slice_of_text(name ? name : "");
    zone = arena_copy(arena, zone);
    buffer_free(&file);
    return zone;
}

static struct answer read_variable(const char *name, const struct secret_list *secrets,
                                   struct arena *arena) {
    const char *value = getenv(name);
    if (!value) return (struct answer){.failure = ENOENT};
    return (struct answer){.text = secrets_mask(secrets, slice_of_text(value), arena)};
}

struct answer world_answer(const struct question *question, const struct secret_list *secrets,
                           struct arena *arena) {
    const char *subject = arena_copy(arena, question->subject).data;
    switch (question->topic) {
    case TOPIC_VARIABLE: return read_variable(subject, secrets, arena);
    case TOPIC_TIME: return (struct answer){.number = (uint64_t)time(NULL)};
    case TOPIC_CPU_TIME: return (struct answer){.number = (uint64_t)clock()};
    case TOPIC_ZONE: return (struct answer){.text = read_zone(subject, arena)};
    case TOPIC_OPEN:
    case TOPIC_BLOCK:
    case TOPIC_SIZE: return answer_from_file(question, subject, secrets, arena);
    default: return (struct answer){.failure = EPERM};
    }
}
