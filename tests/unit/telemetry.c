#include "core/base/memory.h"
#include "storage/telemetry/recorder.h"
#include "tests/support/cap.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

#include <glob.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const uint64_t DAY_US = 86400000000;

static struct arena arena;
static struct telemetry_place place;
static struct error err;

static void set_up(void) {
    place = telemetry_place_in(scratch_folder(), "w1", &arena);
}

static void tear_down(void) {
    arena_free(&arena);
    scratch_remove();
}

TestSuite(telemetry, .init = set_up, .fini = tear_down, .timeout = 60);

static void add(enum telemetry_table table, uint64_t stamp_us, const char *rows) {
    struct telemetry_writer *writer = telemetry_writer_open(&place, &err);
    cr_assert(writer, "%s", err.message);
    struct telemetry_batch batch = {table, stamp_us, slice_of_text(rows)};
    cr_assert(telemetry_writer_add(writer, &batch, 1, &err), "%s", err.message);
    telemetry_writer_close(writer);
}

/* The first 10 bytes of each batch. */
static const char *batches_in(const struct telemetry_snapshot *snapshot,
                              enum telemetry_table table) {
    const char *text = "";
    struct slice rows;
    for (struct telemetry_position at = {table, 0};
         telemetry_snapshot_next(snapshot, &at, &rows);) {
        rows = slice_at_most(rows, 10);
        text = arena_format(&arena, "%s%s%.*s", text, *text ? " " : "", (int)rows.size, rows.data);
    }
    return text;
}

static const char *batches(enum telemetry_table table) {
    struct telemetry_snapshot *snapshot = telemetry_snapshot_take(&place, &err);
    cr_assert(snapshot, "%s", err.message);
    const char *text = batches_in(snapshot, table);
    telemetry_snapshot_close(snapshot);
    return text;
}

static const char *file_of_this_boot(void) {
    glob_t found;
    cr_assert_eq(glob(arena_format(&arena, "%s/*-*.mdb", place.folder), 0, NULL, &found), 0);
    const char *path = arena_copy_text(&arena, found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void reboot(int number) {
    const char *earlier = arena_format(&arena, "%s/boot%d.1.mdb", place.folder, number);
    cr_assert_eq(rename(file_of_this_boot(), earlier), 0);
}

Test(telemetry, rows_read_back_and_a_cut_one_is_not_taken) {
    struct buffer rows = {0};
    TELEMETRY_ROW(&rows, TELEMETRY_FETCH, point_text(""), point_bytes((struct slice){"a\0b", 3}),
                  point_text("w2"), point_int((uint64_t)-5), point_null(), point_float(1.23456));
    struct datapoint row[TELEMETRY_COLUMN_LIMIT];
    for (size_t size = 0; size < rows.size; size++) {
        cr_assert_not(telemetry_row_take(&(struct slice){rows.data, size}, TELEMETRY_FETCH, row));
    }
    struct slice rest = buffer_slice(&rows);
    cr_assert(telemetry_row_take(&rest, TELEMETRY_FETCH, row) && rest.size == 0);
    cr_assert(slice_equal(row[1].text, (struct slice){"a\0b", 3}));
    cr_assert(row[3].integer == -5 && row[4].type == TELEMETRY_NULL && row[5].number == 1.235);
    buffer_free(&rows);
}

Test(telemetry, a_flood_drops_its_own_oldest_and_the_file_stays_bounded) {
    cap_test(512, 10);
    enum { BATCH_BYTES = 1 << 20, BATCHES = 3 * TELEMETRY_LIMIT_BYTES / BATCH_BYTES };
    add(TELEMETRY_ATTEMPT, 1, "early");
    char *flood = memset(arena_zeroed(&arena, BATCH_BYTES + 1, 1), '.', BATCH_BYTES);
    for (int number = 1; number <= BATCHES; number++) {
        flood[sprintf(flood, "<%d>", number)] = '.';
        add(TELEMETRY_LOG, number, flood);
    }
    expect_text(batches(TELEMETRY_ATTEMPT), "early");
    const char *kept = batches(TELEMETRY_LOG);
    cr_assert(strstr(kept, "<66>") == kept && strstr(kept, "<96>"), "%s", kept);
    cr_assert_lt(scratch_read_bytes(file_of_this_boot()).size, TELEMETRY_LIMIT_BYTES / 4 * 5);
}

Test(telemetry, age_counts_from_the_latest_of_the_same_table) {
    add(TELEMETRY_ATTEMPT, DAY_US, "attempt");
    add(TELEMETRY_LOG, DAY_US, "first");
    add(TELEMETRY_LOG, 3 * DAY_US, "second");
    add(TELEMETRY_LOG, (TELEMETRY_LIMIT_DAYS + 2) * DAY_US, "third");
    expect_text(batches(TELEMETRY_LOG), "second third");
    expect_text(batches(TELEMETRY_ATTEMPT), "attempt");
}

Test(telemetry, runs_that_share_a_store_see_only_their_own) {
    for (int stamp = 1; stamp <= 4; stamp++) {
        place.tag = stamp % 2 ? "0000000000000001" : "";
        add(TELEMETRY_LOG, stamp, arena_format(&arena, "%d", stamp));
        add(TELEMETRY_SETTING, stamp, arena_format(&arena, "%d", stamp));
    }
    expect_text(batches(TELEMETRY_LOG), "2 4");
    place.tag = "0000000000000001";
    add(TELEMETRY_SETTING, 2, "stale");
    expect_text(batches(TELEMETRY_LOG), "1 3");
    expect_text(batches(TELEMETRY_SETTING), "3");
}

Test(telemetry, earlier_boots_are_merged_and_only_a_few_are_kept) {
    add(TELEMETRY_LOG, 1, "a");
    add(TELEMETRY_LOG, 3, "c");
    add(TELEMETRY_SETTING, 1, "old");
    reboot(1);
    add(TELEMETRY_LOG, 2, "b");
    add(TELEMETRY_LOG, 3, "c");
    add(TELEMETRY_SETTING, 2, "new");
    expect_text(batches(TELEMETRY_LOG), "a b c");
    expect_text(batches(TELEMETRY_SETTING), "new");
    for (int boot = 2; boot <= TELEMETRY_FILE_LIMIT + 1; boot++) {
        reboot(boot);
        add(TELEMETRY_LOG, 4, "d");
    }
    glob_t found;
    glob(arena_format(&arena, "%s/*.mdb", place.folder), 0, NULL, &found);
    cr_assert_eq(found.gl_pathc, TELEMETRY_FILE_LIMIT);
    globfree(&found);
}

Test(telemetry, a_snapshot_ignores_what_another_process_adds) {
    expect_text(batches(TELEMETRY_LOG), "");
    add(TELEMETRY_LOG, 1, "before");
    struct telemetry_snapshot *snapshot = telemetry_snapshot_take(&place, &err);
    pid_t writer = fork();
    if (writer == 0) {
        for (int day = 20; day < 30; day++) add(TELEMETRY_LOG, day * DAY_US, "x");
        _exit(0);
    }
    waitpid(writer, NULL, 0);
    expect_text(batches_in(snapshot, TELEMETRY_LOG), "before");
    telemetry_snapshot_close(snapshot);
    expect_text(batches(TELEMETRY_LOG), "x x x x x x x x x x");
}

Test(telemetry, a_damaged_file_is_named_by_readers_and_replaced_by_writers) {
    add(TELEMETRY_LOG, 1, "lost");
    const char *path = scratch_write(file_of_this_boot(), "not a store, though it is not empty");
    cr_assert_null(telemetry_snapshot_take(&place, &err));
    cr_assert(strstr(err.message, path), "%s", err.message);
    add(TELEMETRY_LOG, 2, "fresh");
    expect_text(batches(TELEMETRY_LOG), "fresh");
}
