#include "debugger/query/adapters/snapshot.h"

#include "core/base/memory.h"
#include "storage/content/content.h"
#include "storage/input/survey.h"

#include <ctype.h>
#include <sys/param.h>

enum {
    HEAD_BYTES = 2048,
    NUL_RUN_LIMIT = 2,
    /* A program goes on writing to its renamed log until it is told to open a new one. */
    LINGER_ROUNDS = 5,
};

static void log_file_free(struct log_file *file) {
    found_file_free(&file->found);
    arena_free(&file->arena);
    buffer_free(&file->head);
    free(file->first_flaw);
    free(file->remark);
    free(file);
}

void log_snapshot_free(struct log_snapshot *snapshot) {
    LIST_EACH (file, &snapshot->files) log_file_free(*file);
    LIST_FREE(&snapshot->files);
}

/* The storage layer calls the file "it", or "it:12" for a line, since notes begin with its name.
 * After a semicolon, that layer advises the author of a job. */
void log_file_fail(struct log_file *file, const struct error *err) {
    if (file->found.failure) return;
    bool has_line = strncmp(err->message, "it:", strlen("it:")) == 0;
    const char *cause = err->message + (has_line ? strlen("it:") : 0);
    const char *advice = strstr(cause, "; ");
    file->found.failure =
        memory_format("%s%.*s%s", has_line ? "line " : "",
                      (int)(advice ? (size_t)(advice - cause) : strlen(cause)), cause,
                      advice ? "; convert or replace it, or leave it out of the glob" : "");
}

/* A log may hold a stray NUL, or a run of them where a crash lost a write. */
static bool is_text(struct slice head) {
    size_t nuls = 0, runs = 0;
    for (size_t at = 0; at < head.size; at++) {
        nuls += head.data[at] == '\0';
        runs += head.data[at] == '\0' && (at == 0 || head.data[at - 1] != '\0');
    }
    return runs <= NUL_RUN_LIMIT && nuls <= head.size / 2;
}

static bool read_head(struct log_file *file, struct error *err) {
    struct content content;
    if (!content_open(&content, &file->input, 0, err)) return false;
    bool ok = content_read(&content, HEAD_BYTES, &file->head, err);
    content_close(&content);
    return ok && (is_text(buffer_slice(&file->head)) || error_set(err, "it is not text"));
}

bool log_snapshot_survey(const struct log_snapshot *snapshot, struct log_file *file) {
    if (!found_file_regain(&file->found, snapshot->folders)) return false;
    file->path = descriptor_path_of(file->found.descriptor);
    if (file->is_surveyed || file->found.failure) return file->is_readable;
    file->is_surveyed = true;
    file->input.name = "it";
    file->input.path = file->path.text;
    struct error err;
    /* The survey fills in the headings before it misses a column, which is no failure here. */
    bool is_known = survey_file(&file->input, snapshot->shape, &file->arena, &err) ||
                    file->input.headings.count > 0;
    file->is_readable = is_known && read_head(file, &err);
    if (!file->is_readable) log_file_fail(file, &err);
    return file->is_readable;
}

static uint64_t size_of(const struct log_file *file) {
    return (uint64_t)file->found.status.st_size;
}

static bool begins_like(const struct log_file *file, const struct log_file *earlier) {
    return slice_starts_with(buffer_slice(&file->head), buffer_slice(&earlier->head));
}

/* What rounds have had of the file, once its own is over. */
static uint64_t seen_after(const struct log_file *file) {
    bool is_measured = !input_file_is_coded(&file->input) && !file->found.failure;
    return MAX(file->seen_offset, is_measured ? size_of(file) : file->reached.offset);
}

static bool is_untouched(const struct log_file *file, const struct log_file *earlier) {
    const struct timespec *now = &file->found.status.st_mtim,
                          *then = &earlier->found.status.st_mtim;
    return size_of(file) == size_of(earlier) && now->tv_sec == then->tv_sec &&
           now->tv_nsec == then->tv_nsec;
}

/* Returns false if the file is no longer the earlier one with more at its end. */
static bool carry_on(const struct log_snapshot *snapshot, struct log_file *file,
                     const struct log_file *earlier) {
    if (is_untouched(file, earlier) && file->awaits_line_ends && !earlier->found.failure) {
        file->is_spent = true;
        file->input.compression = earlier->input.compression;
        buffer_append_slice(&file->head, buffer_slice(&earlier->head));
    } else {
        log_snapshot_survey(snapshot, file);
        if (size_of(file) < size_of(earlier) || !begins_like(file, earlier)) return false;
    }
    file->seen_offset = seen_after(earlier);
    file->reached = earlier->reached;
    if (!input_file_is_coded(&file->input)) file->start = file->reached;
    return true;
}

/* Rotation may copy app.log to app.log.1 or app.log-20240304, or compress it under any name. Other
 * files that begin alike, such as the logs of two jobs, are each their own. */
static bool is_copy_of(const struct log_file *file, const struct log_file *source) {
    bool is_itself = found_file_compare_identity(&file->found, &source->found) == 0;
    if (is_itself || source->head.size == 0 || !begins_like(file, source)) return false;
    if (input_file_is_coded(&file->input)) return true;
    size_t size = strlen(source->found.name);
    if (strncmp(file->found.name, source->found.name, size) != 0) return false;
    const char *suffix = file->found.name + size;
    return strspn(suffix, ".-_") == 1 && isdigit((uint8_t)suffix[1]);
}

static void pass_over_copied(struct log_file *file, const struct log_file_list *sources) {
    LIST_EACH (source, sources) {
        if (is_copy_of(file, *source))
            file->seen_offset = MAX(file->seen_offset, seen_after(*source));
    }
}

static struct log_file *add(struct log_snapshot *snapshot, struct found_file found) {
    struct log_file *file = memory_zeroed(1, sizeof *file);
    file->found = found;
    file->awaits_line_ends = snapshot->following != FOLLOW_NOTHING;
    LIST_PUSH(&snapshot->files, file);
    return file;
}

static int by_identity(const void *a, const void *b) {
    return found_file_compare_identity(&(*(struct log_file *const *)a)->found,
                                       &(*(struct log_file *const *)b)->found);
}

static void sort_by_identity(struct log_file_list *files) {
    if (files->count > 0) qsort(files->items, files->count, sizeof *files->items, by_identity);
}

/* No other file can have taken an inode that an earlier round holds open. */
static struct log_file *find_same(const struct log_file_list *sorted, const struct log_file *file) {
    if (sorted->count == 0 || file->found.descriptor < 0) return NULL;
    struct log_file **same =
        bsearch(&file, sorted->items, sorted->count, sizeof *sorted->items, by_identity);
    return same ? *same : NULL;
}

static void linger(struct log_snapshot *snapshot, struct log_file *earlier) {
    struct found_file found = {.descriptor = earlier->found.descriptor};
    if (earlier->found.failure || earlier->quiet_rounds == LINGER_ROUNDS ||
        fstat(found.descriptor, &found.status) != 0) {
        return;
    }
    found.name = memory_copy_text(earlier->found.name);
    earlier->found.descriptor = -1;
    struct log_file *file = add(snapshot, found);
    file->quiet_rounds = is_untouched(file, earlier) ? earlier->quiet_rounds + 1 : 0;
    file->awaits_line_ends = file->quiet_rounds < LINGER_ROUNDS;
}

static void keep_departed(struct log_snapshot *snapshot, const struct log_file_list *earlier) {
    struct log_file_list present = {0};
    LIST_EACH (file, &snapshot->files) LIST_PUSH(&present, *file);
    sort_by_identity(&present);
    LIST_EACH (file, earlier) {
        if (!find_same(&present, *file)) linger(snapshot, *file);
    }
    LIST_FREE(&present);
}

static void follow(struct log_snapshot *snapshot, struct log_file_list *earlier) {
    keep_departed(snapshot, earlier);
    sort_by_identity(earlier);
    struct log_file_list known = {0}, newcomers = {0};
    LIST_EACH (file, &snapshot->files) {
        const struct log_file *same = find_same(earlier, *file);
        bool is_carried_on = same && carry_on(snapshot, *file, same);
        if (!same) log_snapshot_survey(snapshot, *file);
        if (is_carried_on) LIST_PUSH(&known, *file);
        /* A copy that has just been begun shows nothing of its source. */
        if (!same || same->head.size == 0) LIST_PUSH(&newcomers, *file);
    }
    LIST_EACH (file, &newcomers) {
        pass_over_copied(*file, earlier);
        pass_over_copied(*file, &known);
    }
    LIST_FREE(&known);
    LIST_FREE(&newcomers);
}

bool log_snapshot_take(struct log_snapshot *snapshot, struct error *err) {
    if (snapshot->following != FOLLOW_NEWS) log_snapshot_free(snapshot);
    struct log_snapshot earlier = *snapshot;
    snapshot->files = (struct log_file_list){0};
    struct found_file_list found = {0};
    bool ok = log_folders_find(snapshot->folders, snapshot->glob,
                               snapshot->following == FOLLOW_NEWS, &found, err);
    LIST_EACH (file, &found) add(snapshot, *file);
    LIST_FREE(&found);
    if (ok && snapshot->following == FOLLOW_NEWS) follow(snapshot, &earlier.files);
    log_snapshot_free(&earlier);
    return ok;
}
