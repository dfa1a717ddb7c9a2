#include "tests/unit/journal_rig.h"

JOURNAL_SUITE(lua_time);

static const char *outcome_of(const char *call) {
    return rig_do(arena_format(&rig.arena, "emit((select(2, pcall(darn.time.%s))))", call));
}

Test(lua_time, times_are_utc_whatever_the_machines_zone) {
    setenv("TZ", "Asia/Tokyo", true);
    expect_text(outcome_of("parse, '2018-03-02 14:13:20'"), "1520000000;");
    expect_text(outcome_of("parse, '2018-03-02T14:13:20.5-01:00'"), "1520003600.5;");
    expect_text(outcome_of("format, 1520000000"), "\"2018-03-02T14:13:20Z\";");
    expect_text(outcome_of("format, 1520000000.123"), "\"2018-03-02T14:13:20.123000Z\";");
    expect_text(outcome_of("format, -0.0000001, '%F %T'"), "\"1970-01-01 00:00:00\";");
    expect_in(outcome_of("format, 1520000000000"), "divide it by 1000");
    expect_in(outcome_of("format, 0/0, nil, 'Europe/Rome'"), "outside the years");
    expect_in(outcome_of("format, 0, '%Q'"), "'%Q'");
    expect_in(outcome_of("parse, '02-03-2018'"), "give a format");
}

Test(lua_time, a_zone_places_times_that_have_no_offset) {
    expect_text(outcome_of("parse, '02/03/2018 15:13:20', '%d/%m/%Y %T', 'Europe/Rome'"),
                "1520000000;");
    expect_text(outcome_of("parse, '2018-03-02 14:13:20Z', nil, 'Europe/Rome'"), "1520000000;");
    expect_text(outcome_of("parse, '2018-10-28 02:30', nil, 'Europe/Rome'"), "1540686600;");
    expect_text(outcome_of("parse, '2018-11-04', nil, 'America/Sao_Paulo'"), "1541300400;");
    expect_in(outcome_of("parse, '2018-03-25 02:30', nil, 'Europe/Rome'"), "skipped it");
    expect_text(outcome_of("format, 1530000000, '%R %Z', 'Europe/Rome'"), "\"10:00 CEST\";");
    expect_text(outcome_of("format, 0, nil, '-03:30'"), "\"1969-12-31T20:30:00-03:30\";");
    expect_in(outcome_of("format, 0, nil, 'Europe/Roma'"), "no time zone 'Europe/Roma'");
    expect_in(outcome_of("format, 0, nil, '../zoneinfo/UTC'"), "no time zone");
    expect_in(outcome_of("format, 0, nil, ''"), "no time zone");
}

Test(lua_time, a_replay_has_the_zones_of_the_run_on_a_machine_without_them) {
    use_map("emit(darn.time.format(0, '%R', line))");
    expect_text(record("Asia/Kolkata|Europe/Rome"), "\"05:30\";\"01:00\";");
    setenv("TZDIR", scratch_folder(), true);
    expect_text(replay_from(1, "Europe/Rome"), "\"01:00\";");
    replay("Asia/Tokyo");
    expect_lack("uses the time zone Asia/Tokyo");
}
