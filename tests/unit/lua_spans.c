#include "lua/library/spans.h"
#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_spans);

static struct span_total only_total(struct arena *arena) {
    struct span_total_list totals = {0};
    spans_report(rig.host, arena, &totals);
    cr_assert_eq(totals.count, 1);
    return totals.items[0];
}

Test(lua_spans, arguments_results_errors_and_yields_pass_through) {
    expect_text(
        rig_do("emit(select('#', darn.span('a', function(...) return ... end, 1, nil, nil)))"
               "emit(select('#', darn.span('a', function() end)))"
               "emit((select(2, pcall(darn.span, 'a', error, {7}))))"
               "local go = coroutine.wrap(darn.span)"
               "emit(go('a', coroutine.yield, 'out')) emit(go('back'))"),
        "3;0;[7];\"out\";\"back\";");
    struct arena arena = {0};
    cr_assert_eq(only_total(&arena).calls, 4);
    arena_free(&arena);
}

Test(lua_spans, the_longest_of_many_is_among_the_examples) {
    rig_do("for i = 1, 1000 do darn.span('a', darn.sleep, i == 500 and 0.02 or 0) end");
    struct arena arena = {0};
    struct span_total total = only_total(&arena);
    cr_assert_eq(total.calls, 1000);
    cr_assert_eq(total.examples.count, SPAN_EXAMPLE_LIMIT);
    cr_assert_geq(total.examples.items[SPAN_EXAMPLE_LIMIT - 1].duration_ns, 20000000);
    cr_assert(total.total_ns >= total.longest_ns && total.longest_ns >= 20000000);
    arena_free(&arena);
}

Test(lua_spans, misuse_is_named) {
    expect_in(rig_do("emit((select(2, pcall(darn.span, 'a'))))"), "function expected");
    expect_in(rig_do("emit((select(2, pcall(darn.span, '', print))))"), "1 to 200 bytes");
}
