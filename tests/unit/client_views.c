#include "core/client/versions/changes.h"
#include "core/client/view/event.h"
#include "core/client/view/gauge.h"
#include "core/client/view/outcome.h"

#include <criterion/criterion.h>

static struct arena arena;
static struct buffer out;
static struct scene scene;
static struct phase_status *map;

static void set_scene(void) {
    scene.status = (struct run_status){.state = STATE_HELD,
                                       .phase = "map",
                                       .version = 1,
                                       .failure = "",
                                       .output = "",
                                       .rejects = ""};
    LIST_PUSH_IN(&arena, &scene.status.phases,
                 (struct phase_status){.name = "map", .unit = "record", .done = 9997});
    LIST_PUSH_IN(&arena, &scene.status.phases,
                 (struct phase_status){.name = "reduce", .number = PHASE_REDUCE, .unit = "key"});
    map = &scene.status.phases.items[0];
}

static void release(void) {
    arena_free(&arena);
    buffer_free(&out);
}

TestSuite(views, .init = set_scene, .fini = release);

static struct event_status *add_event(uint64_t count, const char *message, const char *text) {
    struct event_status event = {
        .id = arena_format(&arena, "E%zu", scene.events.count + 1),
        .kind = "error",
        .phase = scene.status.phase,
        .unit = scene_current_phase(&scene.status)->unit,
        .site = "map",
        .version = 1,
        .count = count,
        .message = slice_of_text(message),
    };
    for (uint64_t index = 0; index < count && index < SCENE_RECORD_LIMIT; index++) {
        struct event_record record = {"in.txt", 9 + index, slice_of_text(text), event.message};
        LIST_PUSH_IN(&arena, &event.records, record);
    }
    map->parked += count;
    LIST_PUSH_IN(&arena, &scene.events, event);
    return &scene.events.items[scene.events.count - 1];
}

static void expect_in_output(const char *text) {
    cr_expect(strstr(buffer_text(&out), text), "'%s' is not in:\n%s", text, buffer_text(&out));
}

Test(views, a_held_run_names_its_records_and_the_ways_on) {
    add_event(2, "job.lua:9: no number", "Rossi 05-03-2018");
    outcome_append(&out, &scene, "");
    cr_expect_str_eq(buffer_text(&out),
                     "held in map: 9,997 records done, 2 parked\n"
                     "\n"
                     "E1  2 records  job.lua:9: no number\n"
                     "    in.txt:9    Rossi 05-03-2018\n"
                     "    in.txt:10   Rossi 05-03-2018\n"
                     "\n"
                     "darn patch --retry  ship your edit and run the 2 records again\n"
                     "darn skip E1        finish without them\n");
}

Test(views, a_held_report_is_short_and_printable_whatever_failed) {
    const char *hostile = arena_format(&arena, "\033[2J\xff%5000s\nmore", "");
    for (int count = 0; count < 100; count++) add_event(1000000, hostile, hostile);
    outcome_append(&out, &scene, " --run 7");
    cr_expect_lt(out.size, 5000);
    cr_expect_null(strpbrk(buffer_text(&out), "\033\xff"));
    expect_in_output("    and 999,997 more\n");
    expect_in_output("and 95 more events, which 'darn events --run 7' lists\n");
    expect_in_output("darn skip E1 --run 7 ");
}

Test(views, a_changed_input_is_not_blamed_on_the_code) {
    struct event_status *event = add_event(0, "in.txt has changed", "");
    event->kind = "input";
    event->tasks = map->parked_tasks = 2;
    outcome_append(&out, &scene, "");
    expect_in_output("9,997 records done, 2 tasks parked\n");
    expect_in_output("darn retry  read the file again");
    cr_expect_null(strstr(buffer_text(&out), "darn patch"));
    cr_expect_null(strstr(buffer_text(&out), "darn skip"));
}

Test(views, reduce_parks_keys) {
    scene.status.phase = "reduce";
    add_event(1, "job.lua:3: bad", "Rossi")->records.items[0].file = "";
    outcome_append(&out, &scene, "");
    expect_in_output("E1  1 key  job.lua:3: bad\n    key   Rossi\n");
    expect_in_output("run the key again\n");
}

Test(views, a_summary_accounts_for_versions_rejects_and_counters) {
    scene.status.state = STATE_DONE;
    scene.status.version = 2;
    scene.status.rejects = "rejects.tsv";
    scene.status.counters.bytes = slice_of_text("\x81\xa2\033x\xff");
    scene.status.printed_bytes = 12;
    map->skipped = 4;
    LIST_PUSH_IN(&arena, &map->versions, (struct version_share){1, 9997});
    LIST_PUSH_IN(&arena, &map->versions, (struct version_share){2, 3});
    LIST_PUSH_IN(&arena, &map[1].versions, (struct version_share){2, 20});
    outcome_append(&out, &scene, "");
    cr_expect_str_eq(buffer_text(&out), "done: 9,997 records by v1, 3 by v2, 4 skipped\n"
                                        "rejects: rejects.tsv\n"
                                        "counters:\n"
                                        "  \\x1bx  -1\n"
                                        "the job printed 12 B of log; 'darn logs' shows it\n");
}

Test(views, a_run_without_tasks_still_gets_a_summary) {
    scene.status.state = STATE_DONE;
    scene.status.phases.count = 0;
    outcome_append(&out, &scene, "");
    cr_expect_str_eq(buffer_text(&out), "done: 0 records\n");
}

static struct version version_with(const char *job, const char *module, const char *params) {
    struct version version = {.params = {slice_of_text(params)}};
    LIST_PUSH_IN(&arena, &version.files,
                 (struct source_file){"job.lua", "", "", .text = slice_of_text(job)});
    LIST_PUSH_IN(&arena, &version.files,
                 (struct source_file){module, module, "", .text = slice_of_text("return 1\n")});
    return version;
}

Test(views, a_stack_shows_its_source_lines) {
    struct version version = version_with("first\r\n  fail()\r\n", "util", "");
    struct event_status *event = add_event(1, "boom", "text");
    LIST_PUSH_IN(&arena, &event->stack, (struct stack_frame){"", 0, "error"});
    LIST_PUSH_IN(&arena, &event->stack, (struct stack_frame){"job.lua", 2, "job.map"});
    LIST_PUSH_IN(&arena, &event->stack, (struct stack_frame){"job.lua", 99, "?"});
    event_append_detail(&out, &version, event);
    expect_in_output("    [C] in error\n"
                     "    job.lua:2 in job.map\n"
                     "        fail()\n"
                     "    job.lua:99 in ?\n\n");
}

Test(views, changes_cover_modules_and_parameters) {
    struct version before = version_with("a\n", "old", "\x82\xa1x\x01\xa1y\x02");
    struct version after = version_with("b\n", "new", "\x82\xa1x\x05\xa1z\xc3");
    struct version_changes changes = version_changes_between(&before, &after, &arena);
    cr_expect_str_eq(version_changes_note(&changes, &arena),
                     "1 file changed, 1 file added, 1 file removed, 3 parameters changed");
    version_changes_append_diff(&out, &changes);
    cr_expect_str_eq(buffer_text(&out), "parameter x: 1 -> 5\n"
                                        "parameter z: (none) -> true\n"
                                        "parameter y: 2 -> (none)\n"
                                        "--- job.lua\n+++ job.lua\n@@ -1 +1 @@\n-a\n+b\n"
                                        "--- /dev/null\n+++ new\n@@ -0,0 +1 @@\n+return 1\n"
                                        "--- old\n+++ /dev/null\n@@ -1 +0,0 @@\n-return 1\n");
    changes = version_changes_between(&before, &before, &arena);
    cr_expect(version_changes_are_none(&changes));
}

/* A minute of a run that takes four, seen ten times a second. */
static struct gauge watch_steady_run(void) {
    struct gauge gauge = {0};
    scene.status.state = STATE_RUNNING;
    for (uint64_t now_ms = 0; now_ms <= 60000; now_ms += 100) {
        map->read = now_ms * 20;
        map->fraction = (double)now_ms / 240000;
        gauge_observe(&gauge, &scene.status, now_ms);
    }
    return gauge;
}

Test(views, progress_gives_the_rate_and_the_time_left) {
    struct gauge gauge = watch_steady_run();
    gauge_append(&out, &gauge, &scene, 0);
    cr_expect_str_eq(buffer_text(&out), "map: 25%, 1,200,000 records, 20k/s, 3m00s left");
}

Test(views, progress_forgets_its_pace_when_work_is_redone) {
    struct gauge gauge = watch_steady_run();
    *map = (struct phase_status){.name = "map", .unit = "record"};
    gauge_observe(&gauge, &scene.status, 60100);
    gauge_append(&out, &gauge, &scene, 0);
    cr_expect_str_eq(buffer_text(&out), "map: 0%, 0 records");
}

Test(views, the_bar_fits_any_terminal) {
    struct gauge gauge = watch_steady_run();
    for (size_t width = 1; width <= 200; width++) {
        out.size = 0;
        gauge_append(&out, &gauge, &scene, width);
        cr_assert_lt(out.size, width);
        if (width >= 80) expect_in_output("[==");
    }
}
