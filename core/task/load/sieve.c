#include "core/task/load/sieve.h"

#include <sys/param.h>

enum {
    WINDOW_BYTES = 4 << 20,
    KEPT_LIMIT_BYTES = 64 << 20, /* Of parked rows, and of those in doubt. */
    CAUSE_LIMIT = 256,
    /* So many refusals in a row point at the table or the job. Each skip raises the limit, which
     * keeps skipping them all linear. */
    LEAST_STREAK_LIMIT = 10000,
};

#define FOREIGN_KEY_VIOLATION "23503"

/* Rows in memory. */
struct window {
    struct buffer lines;
    struct number_list ends, ordinals;
};

struct sieve {
    struct rows *rows;
    struct filling *filling;
    struct parking *parking;
    /* Where a table refers to itself, these may only have come before the rows they refer to. */
    struct window doubtful;
    bool gives_benefit_of_doubt;
    uint64_t taken;
    size_t stride;   /* The length of a batch in which no fault is known. */
    size_t gap;      /* The rows taken since the last refusal. */
    uint64_t streak; /* The refusals since the last row taken. */
};

static void window_free(struct window *window) {
    buffer_free(&window->lines);
    LIST_FREE(&window->ends);
    LIST_FREE(&window->ordinals);
    *window = (struct window){0};
}

static struct slice window_lines(const struct window *window, size_t first, size_t count) {
    size_t start = first ? window->ends.items[first - 1] : 0;
    return (struct slice){window->lines.data + start,
                          window->ends.items[first + count - 1] - start};
}

static void window_end_row(struct window *window, uint64_t ordinal) {
    LIST_PUSH(&window->ends, window->lines.size);
    LIST_PUSH(&window->ordinals, ordinal);
}

static void window_copy_row(struct window *to, const struct window *from, size_t row) {
    buffer_append_slice(&to->lines, window_lines(from, row, 1));
    window_end_row(to, from->ordinals.items[row]);
}

static bool is_full(const struct sieve *sieve) {
    return sieve->parking->bytes >= KEPT_LIMIT_BYTES || sieve->parking->bays.count >= CAUSE_LIMIT ||
           sieve->streak >= MAX(LEAST_STREAK_LIMIT, sieve->rows->assignment->excluded.count);
}

static void park(struct sieve *sieve, uint64_t ordinal, struct slice line, const char *cause,
                 const struct error *err) {
    struct arena arena = {0};
    struct halt halt = halt_without_stack(HALT_TABLE, SITE_TABLE, cause, err->message);
    halt.message = secrets_mask(&sieve->rows->assignment->settings.secrets, halt.message, &arena);
    line.size--;
    parking_add(sieve->parking, &halt, (struct parked_record){.ordinal = ordinal, .bytes = line});
    arena_free(&arena);
}

/* The row was alone in its COPY, so that context tells nothing unless it names a column. */
static void drop_idle_context(char *message) {
    char *context = strstr(message, "; context: COPY ");
    const char *number = context ? strchr(context, ',') : NULL;
    if (number && number[1 + strcspn(number + 1, ",:")] != ',') *context = '\0';
}

static void refuse(struct sieve *sieve, const struct window *window, size_t row,
                   struct error *err) {
    const struct postgres *connection = sieve->filling->connection;
    if (sieve->gives_benefit_of_doubt && postgres_failed_with(connection, FOREIGN_KEY_VIOLATION)) {
        window_copy_row(&sieve->doubtful, window, row);
    } else {
        drop_idle_context(err->message);
        park(sieve, window->ordinals.items[row], window_lines(window, row, 1),
             connection->failure.cause, err);
        sieve->streak++;
    }
    sieve->stride = sieve->gap + 1;
    sieve->gap = 0;
}

static bool send_batch(struct sieve *sieve, struct slice lines, size_t count, struct error *err) {
    struct filling *filling = sieve->filling;
    return filling_begin_batch(filling, err) &&
           postgres_copy_put(filling->connection, lines, err) &&
           filling_end_batch(filling, count, err);
}

/* A batch that has failed ends at `end`. The server may have named the row at fault. */
struct suspicion {
    size_t end, named;
};

static size_t next_batch_length(const struct sieve *sieve, size_t next,
                                struct suspicion suspicion) {
    if (next >= suspicion.end) return sieve->stride;
    if (suspicion.named < next || suspicion.named >= suspicion.end)
        return (suspicion.end - next + 1) / 2;
    return MAX(suspicion.named - next, 1);
}

static bool sift(struct sieve *sieve, const struct window *window, struct error *err) {
    const struct postgres_failure *failure = &sieve->filling->connection->failure;
    struct suspicion suspicion = {0};
    for (size_t next = 0; next < window->ends.count && !is_full(sieve);) {
        size_t count = MIN(next_batch_length(sieve, next, suspicion), window->ends.count - next);
        if (sieve->rows->bench->cursor->stop) return error_set(err, "the load was stopped");
        if (send_batch(sieve, window_lines(window, next, count), count, err)) {
            next += count;
            sieve->taken += count;
            sieve->stride = sieve->gap += count;
            sieve->streak = 0;
        } else if (!filling_may_blame_rows(sieve->filling)) {
            return false;
        } else if (count > 1) {
            suspicion = (struct suspicion){
                next + count, failure->copy_row ? next + failure->copy_row - 1 : SIZE_MAX};
        } else {
            refuse(sieve, window, next++, err);
            suspicion.end = 0;
        }
    }
    return true;
}

/* ROW_FOUND if there are more. */
static enum row_outcome fill_window(struct sieve *sieve, struct window *window, struct error *err) {
    while (window->lines.size < WINDOW_BYTES) {
        size_t start = window->lines.size;
        enum row_outcome outcome = rows_next(sieve->rows, &window->lines, err);
        if (outcome >= ROW_END) return outcome;
        if (outcome == ROW_FOUND) {
            window_end_row(window, sieve->rows->ordinal);
            continue;
        }
        park(sieve, sieve->rows->ordinal, slice_after(buffer_slice(&window->lines), start),
             sieve->rows->cause, err);
        window->lines.size = start;
        if (sieve->parking->bytes >= KEPT_LIMIT_BYTES) break;
    }
    return ROW_FOUND;
}

static int compare_rows(const void *left, const void *right, void *window) {
    const uint64_t *ordinals = ((const struct window *)window)->ordinals.items;
    uint64_t a = ordinals[*(const uint64_t *)left], b = ordinals[*(const uint64_t *)right];
    return (a > b) - (a < b);
}

static bool sift_doubtful(struct sieve *sieve, bool backwards, struct error *err) {
    size_t count = sieve->doubtful.ends.count;
    if (count == 0) return true;
    struct number_list order = {0};
    for (size_t row = 0; row < count; row++) LIST_PUSH(&order, row);
    qsort_r(order.items, count, sizeof *order.items, compare_rows, &sieve->doubtful);
    struct window window = {0};
    for (size_t i = 0; i < count; i++) {
        window_copy_row(&window, &sieve->doubtful, order.items[backwards ? count - 1 - i : i]);
    }
    LIST_FREE(&order);
    window_free(&sieve->doubtful);
    sieve->stride = count;
    bool ok = sift(sieve, &window, err);
    window_free(&window);
    return ok;
}

/* Going each way in turn settles a chain of references at once, whichever way it runs. */
static bool settle_doubts(struct sieve *sieve, struct error *err) {
    bool backwards = true;
    for (size_t before = SIZE_MAX; sieve->doubtful.ends.count < before; backwards = !backwards) {
        before = sieve->doubtful.ends.count;
        if (!sift_doubtful(sieve, backwards, err)) return false;
    }
    sieve->gives_benefit_of_doubt = false;
    return sift_doubtful(sieve, false, err);
}

static bool sift_all(struct sieve *sieve, struct error *err) {
    enum row_outcome outcome = ROW_FOUND;
    while (outcome == ROW_FOUND && !is_full(sieve)) {
        struct window window = {0};
        outcome = fill_window(sieve, &window, err);
        bool ok = outcome != ROW_FAILED && sift(sieve, &window, err);
        window_free(&window);
        if (!ok) return false;
        if (sieve->doubtful.lines.size < KEPT_LIMIT_BYTES) continue;
        if (sieve->parking->bytes > 0) return true;
        if (!settle_doubts(sieve, err)) return false;
    }
    return is_full(sieve) || settle_doubts(sieve, err);
}

bool sieve_run(struct rows *rows, struct filling *filling, struct parking *parking, uint64_t *taken,
               struct error *err) {
    struct sieve sieve = {.rows = rows,
                          .filling = filling,
                          .parking = parking,
                          .stride = 1,
                          .gives_benefit_of_doubt = rows->table->refers_to_itself};
    /* What fails without rows is no row's fault. */
    bool ok = send_batch(&sieve, (struct slice){0}, 0, err) && sift_all(&sieve, err);
    window_free(&sieve.doubtful);
    *taken = sieve.taken;
    return ok;
}
