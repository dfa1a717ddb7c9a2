#include "storage/input/survey_threads.h"

#include "storage/input/survey.h"

#include <sys/param.h>
#include <uv.h>

enum { THREAD_LIMIT = 8, FILES_WORTH_A_THREAD = 128 };

struct share {
    struct input_file *files, *end;
    const struct input_shape *input;
    uv_thread_t thread;
    bool has_thread, has_failed;
    struct arena arena;
    struct error err;
};

static void survey_share(void *context) {
    struct share *share = context;
    for (struct input_file *file = share->files; file < share->end && !share->has_failed; file++) {
        share->has_failed = !survey_file(file, share->input, &share->arena, &share->err);
    }
}

/* A share that got no thread is surveyed here. */
static bool finish_share(struct share *share, struct arena *arena, struct error *err) {
    if (share->has_thread) {
        uv_thread_join(&share->thread);
    } else {
        survey_share(share);
    }
    if (share->has_failed) *err = share->err;
    bool must_copy = !share->has_failed && share->arena.held_bytes > 0;
    for (struct input_file *file = share->files; must_copy && file < share->end; file++) {
        schema_copy(&input_file_schema, file, arena, file);
    }
    arena_free(&share->arena);
    return !share->has_failed;
}

bool survey_in_threads(struct input_file *files, size_t count, const struct input_shape *input,
                       struct arena *arena, struct error *err) {
    struct share shares[THREAD_LIMIT];
    uint32_t share_count =
        MIN(MIN(uv_available_parallelism(), THREAD_LIMIT), 1 + count / FILES_WORTH_A_THREAD);
    for (uint32_t i = 0; i < share_count; i++) {
        struct share *share = &shares[i];
        *share = (struct share){.files = files + split_boundary(count, i, share_count),
                                .end = files + split_boundary(count, i + 1, share_count),
                                .input = input};
        share->has_thread = i > 0 && uv_thread_create(&share->thread, survey_share, share) == 0;
    }
    bool ok = true;
    struct error later;
    for (uint32_t i = 0; i < share_count; i++)
        ok &= finish_share(&shares[i], arena, ok ? err : &later);
    return ok;
}
