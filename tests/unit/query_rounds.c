/* What happens between nodes, and from one round to the next. */
#include "core/base/memory.h"
#include "tests/unit/expect.h"
#include "tests/unit/query_engines.h"

TestSuite(query_rounds, .fini = engines_close);

#define NUMBERS \
    "relation n(key: string, value: int). adapter(n, \"csv\", \"*\"). input go. output r.\n"

static const char *answer_at(uint64_t tick_ms) {
    engines.round.now_ms = (int64_t)tick_ms;
    engines.round.since_ms = tick_ms ? engines.round.tick_ms + 1 : 0;
    engines.round.tick_ms = tick_ms;
    engines_run();
    engines.records.count = 0;
    return engines_answer("r");
}

Test(query_rounds, totals_merge_exactly_and_pass_over_nulls) {
    engines_open(
        NUMBERS
        "r(@F, K, count<*>, a_count<V>, SUM<V>, min<V>, avg<V>) :- go(@Me, F), n(@Me, K, V).",
        2);
    engines_add_lines(1, "n",
                      "a\t1\na\t1\na\t2\nb\t\nc\t9223372036854775807\nc\t9223372036854775806\n"
                      "d\t9223372036854775807\n");
    engines_add_lines(2, "n", "a\t1\na\t\nc\t-9223372036854775807\nd\t1\n");
    expect_text(answer_at(0),
                "a\t4\t3\t4\t1\t1.3333333333333333\n"
                "b\t1\t0\tnull\tnull\tnull\n"
                "c\t3\t3\t9223372036854775806\t-9223372036854775807\t3.0744573456182584e+18\n");
    cr_assert_eq(engines_dropped(DROP_OVERFLOW), 1);
}

Test(query_rounds, a_sum_of_floats_is_the_same_in_any_order_on_any_nodes) {
    static const double TERMS[] = {1e100, 0.1, 0.1, 0.1, 1e-30, -1e100, 1e16, 0.7, -1e16, 1};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        engines_open("input go. output r. r(@F, sum<U>, avg<U>) :- go(@Me, F), f(@Me, U).\n"
                     "relation f(value: float). adapter(f, \"csv\", \"*\").",
                     3);
        engines.records_are_distinct = true;
        engines.random = (struct random){seed};
        for (size_t i = 0; i < COUNT_OF(TERMS); i++) {
            struct value term = value_float(TERMS[(seed + 3 * i) % COUNT_OF(TERMS)]);
            engines_add(random_between(&engines.random, 1, 3), "f", &term);
        }
        expect_text(answer_at(0), "2.0\t0.2\n");
    }
}

Test(query_rounds, a_row_travels_once_and_one_for_an_unknown_node_is_counted) {
    engines_open(NUMBERS "r(@K, 7) :- n(@Me, K, V), V > 0.", 1);
    engines_add_lines(1, "n", "front\t1\nfront\t2\nn9\t1\nn9\t2\n");
    expect_text(answer_at(0), "7\n");
    cr_assert_eq(engines.sent_bytes, 3);
    cr_assert_eq(engines_dropped(DROP_UNKNOWN_NODE), 1);
}

Test(query_rounds, a_test_guards_an_assignment_wherever_it_stands) {
    engines_open(NUMBERS "r(@F, X) :- X := 1 / V, X > 0, n(@Me, _, V), go(@Me, F), V != 0.", 1);
    engines_add_lines(1, "n", "a\t0\na\t2\n");
    expect_text(answer_at(0), "0.5\n");
    cr_assert_eq(engines_dropped(DROP_DIVISION_BY_ZERO), 0);
}

Test(query_rounds, an_interval_of_the_wrong_type_is_reported) {
    engines_open(NUMBERS "r(@F, V) :- go(@Me, F), n(@Me, K, _), n(@Me, _, V), V in [K, K].", 1);
    engines_add_lines(1, "n", "1\t1\n2\t2\n");
    expect_text(answer_at(0), "");
    cr_assert_gt(engines_dropped(DROP_WRONG_TYPE), 0);
}

Test(query_rounds, damaged_batches_are_refused_or_harmless) {
    engines_open(NUMBERS "r(@F, K, V, V) :- go(@Me, F), n(@Me, K, V).\n"
                         "r(@F, max<K>, count<*>, avg<V>) :- go(@Me, F), n(@Me, K, V).",
                 0);
    size_t refused = 0;
    for (size_t i = 0; i < 1000; i++) {
        struct buffer bytes = {0};
        random_append(&engines.random, &bytes, i % 16, BYTES("\0\0\1\1\2\2\2\2\3\4\xff"));
        cr_assert(engines_try());
        if (engine_receive(engines.engine[0], buffer_slice(&bytes), &engines.err)) {
            engine_end_round(engines.engine[0]);
        } else {
            refused++;
        }
        buffer_free(&bytes);
    }
    cr_assert(refused > 500 && refused < 1000);
}

static bool receives_total(int64_t count, int64_t high_half) {
    struct value total[] = {value_integer(count), value_integer(0), value_integer(high_half), {0}};
    struct buffer bytes = {0};
    buffer_append_byte(&bytes, 0);
    for (size_t i = 0; i < COUNT_OF(total); i++) value_encode(&bytes, total[i]);
    cr_assert(engines_try());
    bool is_taken = engine_receive(engines.engine[0], buffer_slice(&bytes), &engines.err);
    buffer_free(&bytes);
    return is_taken;
}

Test(query_rounds, a_total_that_no_rows_could_give_is_refused) {
    engines_open(NUMBERS "r(@F, sum<V>) :- go(@Me, F), n(@Me, _, V).", 0);
    cr_assert(receives_total(3, 1) && receives_total(2, -1));
    cr_assert_not(receives_total(2, 1));
    cr_assert_not(receives_total(1, -1));
    cr_assert_not(receives_total(INT64_MAX, 0));
}

Test(query_rounds, timers_tick_on_their_own_periods_and_lose_no_turn_to_a_slow_round) {
    engines_open("output r. r(@F, \"fast\", E) :- periodic(@F, E, 2, 4). r(@F, \"slow\", E) :- "
                 "periodic(@F, E, 5, 2).",
                 0);
    expect_text(answer_at(0), "fast\t1\nslow\t1\n");
    expect_text(answer_at(2000), "fast\t2\n");
    expect_text(answer_at(6000), "fast\t4\nslow\t2\n");
    expect_text(answer_at(10000), "");
    uint64_t tick_ms;
    cr_assert(program_next_tick(engines.program, 4000, &tick_ms) && tick_ms == 5000);
    cr_assert_not(program_next_tick(engines.program, 6000, &tick_ms));
}

Test(query_rounds, a_table_shows_rules_rows_a_round_later_and_a_restart_leaves_no_trace) {
    engines_open("materialize(total, infinity, 1, keys(1)). output r, total.\n"
                 "total(@F, \"sum\", 0) :- periodic(@F, 1, 1).\n"
                 "total(@F, f_concat(K, \"+\"), N + E) :- total(@F, K, N), periodic(@F, E, 1).\n"
                 "r(@F, K, N) :- total(@F, K, N).",
                 0);
    expect_text(answer_at(0), "");
    expect_text(answer_at(1000), "sum\t0\n");
    cr_assert(engines_try());
    expect_text(answer_at(2000), "sum+\t2\n");
    expect_text(engines_answer("total"), "sum++\t5\n");
}

Test(query_rounds, soft_state_goes_by_key_then_by_age_then_by_number) {
    engines_open(NUMBERS "materialize(n, 10, 3, keys(2)). r(@F, K, V) :- go(@Me, F), n(@Me, K, V).",
                 1);
    engines_add_lines(1, "n", "a\t1\nb\t1\nc\t1\na\t2\n");
    expect_text(answer_at(0), "a\t2\nb\t1\nc\t1\n");
    engines_add_lines(1, "n", "d\t1\nc\t1\n");
    expect_text(answer_at(10000), "a\t2\nc\t1\nd\t1\n");
    expect_text(answer_at(10001), "c\t1\nd\t1\n");
    expect_text(answer_at(20001), "");
}

Test(query_rounds, a_built_in_table_is_narrowed_by_its_own_times) {
    engines_open("materialize(Log, 5, infinity, keys()). input go. output r.\n"
                 "r(@F, Text) :- go(@Me, F), Log{@Me, text: Text}.",
                 1);
    engines_add_lines(1, "Log", "f\t1\t4999\t\told\nf\t2\t5000\t\tyoung\nf\t3\t\t\tundated\n");
    expect_text(answer_at(10000), "young\n");
    expect_text(answer_at(10000), "");
}
