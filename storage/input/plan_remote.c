#include "storage/input/plan_remote.h"

#include "storage/fs/ahead.h"
#include "storage/fs/location.h"
#include "storage/fs/pattern.h"
#include "storage/input/plan.h"
#include "storage/input/survey.h"

#include <fnmatch.h>
#include <sys/param.h>

enum {
    PLAIN_START_BYTES = 16 << 10,
    STREAM_START_BYTES = 128 << 10,
    BLOCK_START_BYTES = 512 << 10,
};

/* What a survey usually reads. A wrong guess costs only a round trip. */
static size_t guess_start_bytes(const char *name) {
    if (fnmatch("*.@(bz2|xz)", name, FNM_EXTMATCH) == 0) return BLOCK_START_BYTES;
    return fnmatch("*.@(gz|zst)", name, FNM_EXTMATCH) == 0 ? STREAM_START_BYTES : PLAIN_START_BYTES;
}

static void fetch_starts(const struct input_file *files, size_t count) {
    struct ahead_wish wishes[AHEAD_FILE_LIMIT];
    for (size_t i = 0; i < count; i++) {
        wishes[i] = (struct ahead_wish){files[i].path, guess_start_bytes(files[i].path)};
    }
    ahead_fetch_starts(wishes, count);
}

/* A start that was fetched early is trusted only if the file was the same before that. */
static bool survey_group(struct input_file *files, size_t count, const struct input_shape *input,
                         struct arena *arena, struct error *err) {
    if (filesystem_is_remote(files->path)) fetch_starts(files, count);
    bool ok = true;
    for (struct input_file *file = files; ok && file < files + count; file++) {
        uint64_t earlier = file->fingerprint;
        ok = survey_file(file, input, arena, err);
        if (!ok || file->fingerprint == earlier || !filesystem_is_remote(file->path)) continue;
        ahead_drop(file->path);
        ok = survey_file(file, input, arena, err);
    }
    ahead_forget();
    return ok;
}

bool plan_survey_files(struct input_file *files, size_t count, const struct input_shape *input,
                       struct arena *arena, struct error *err) {
    for (size_t group; count > 0; files += group, count -= group) {
        group = 1;
        while (group < MIN(count, AHEAD_FILE_LIMIT) &&
               filesystem_is_shared(files->path, files[group].path)) {
            group++;
        }
        if (!survey_group(files, group, input, arena, err)) return false;
    }
    return true;
}

static bool fail_as_unfinished(const char *mark, struct error *err) {
    return error_set(err,
                     "%.*s is not complete: a run has begun to replace its parts; finish that run "
                     "with `darn retry`, or run its job again",
                     (int)(strrchr(mark, '/') + 1 - mark), mark);
}

/* A listing for a pattern that begins with plain letters may leave the mark out. */
static bool check_unmarked(const char *folder, struct arena *arena, struct error *err) {
    struct file_entry_list marks;
    if (!filesystem_list(folder, PATTERN_UNFINISHED_MARK, arena, &marks, err)) return false;
    return marks.count == 0 ||
           fail_as_unfinished(location_join(folder, PATTERN_UNFINISHED_MARK, arena), err);
}

static void add_file(const char *url, struct file_facts facts, struct arena *arena,
                     struct input_file_list *files) {
    LIST_PUSH_IN(arena, files,
                 (struct input_file){.name = url, .path = url, .fingerprint = facts.edition});
}

static bool add_below(const char *folder, const char *pattern, struct arena *arena,
                      struct input_file_list *files, struct error *err) {
    struct file_entry_list entries;
    if (!filesystem_list(folder, pattern, arena, &entries, err)) return false;
    LIST_EACH (entry, &entries) {
        const char *url = location_join(folder, entry->name, arena);
        if (strcmp(strrchr(url, '/') + 1, PATTERN_UNFINISHED_MARK) == 0) {
            return fail_as_unfinished(url, err);
        }
        add_file(url, entry->facts, arena, files);
    }
    return true;
}

static bool add_matches(const char *url, struct arena *arena, struct input_file_list *files,
                        struct error *err) {
    const char *pattern = strpbrk(location_of(url, arena).path, "*?[");
    if (!pattern) return error_set(err, "cannot read %s: there is no such file or folder", url);
    while (pattern[-1] != '/') pattern--;
    const char *folder = arena_copy(arena, (struct slice){url, (size_t)(pattern - url)}).data;
    size_t count_before = files->count;
    return check_unmarked(folder, arena, err) && add_below(folder, pattern, arena, files, err) &&
           (files->count > count_before ||
            error_set(err, "no file matches %s; check the pattern", url));
}

bool plan_add_remote_files(const char *url, const struct input_shape *input, struct arena *arena,
                           struct input_file_list *files, struct error *err) {
    struct file_facts facts;
    size_t first = files->count;
    if (!filesystem_describe(url, &facts, err)) return false;
    if (facts.kind == FILE_ABSENT) {
        if (!add_matches(url, arena, files, err)) return false;
    } else if (facts.kind == FILE_FOLDER) {
        if (!add_below(url, "*", arena, files, err)) return false;
    } else {
        add_file(arena_copy_text(arena, url), facts, arena, files);
    }
    return files->count == first ||
           plan_survey_files(files->items + first, files->count - first, input, arena, err);
}
