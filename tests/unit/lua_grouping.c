/* What a job is told when it misuses order_by, top, darn.descending or a join. */
#include "core/base/memory.h"
#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_grouping);

#define MAP "function job.map(line, emit) emit(line, {}) end "
#define INPUTS MAP "job.inputs = {orders = {}, users = {}} "
#define JOIN "job.reduce = darn.join('orders', 'users', print) "

Test(lua_grouping, mistakes_are_refused_when_the_job_is_checked) {
    static const char *const CASES[][2] = {
        {MAP "job.top = 0", "'top' is 0; make it a whole number"},
        {MAP "job.top = '3'", "'top' is a string"},
        {MAP "job.order_by = 'time'", "define function job.order_by(value)"},
        {MAP "job.combine, job.order_by = 'sum', tonumber", "both 'combine' and 'order_by'"},
        {MAP "job.combine, job.top = 'sum', 3", "put 'top' in a second stage"},
        {MAP JOIN, "needs 'inputs' to hold 'orders' and 'users'"},
        {INPUTS JOIN "job.inputs.items = {}", "and no other"},
        {INPUTS JOIN "job.top = 1", "both a join and 'top'"},
        {INPUTS JOIN "job.combine = 'sum'", "both a join and 'combine'"},
        {INPUTS "job.reduce = darn.join('orders', 'user', print)", "did you mean 'users'?"},
        {INPUTS "job.reduce = darn.join('users', 'users', print)", "both sides are 'users'"},
        {INPUTS "job.reduce = darn.left_join('orders', print)", "darn.left_join takes the names"},
        {INPUTS "job.reduce = darn.join('orders', 'users', function(a, b, emit) end)",
         "define function (key, left, right, emit)"},
        {"job.stages = {{map = print}, {reduce = darn.join('a', 'b', print)}}",
         "stage 2 has a join"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) expect_in(rig_inspect(CASES[i][0]), CASES[i][1]);
}

Test(lua_grouping, a_join_has_its_right_input_read_first) {
    cr_assert_null(rig_inspect(INPUTS JOIN));
    expect_text(rig.version.shape.inputs.items[0].name, "users");
}

Test(lua_grouping, an_order_that_is_no_key_fails_the_record) {
    rig_start("function job.map(line, emit) emit('k', line) end\n"
              "function job.order_by(code) return load(code, '', 't', {darn = darn})() end");
    rig_map("return|return 1, nil|return 0/0|return {a = 1}|return darn.descending(nil)|"
            "local t = {} t[1] = darn.descending(t) return t");
    expect_in(rig_message(0), "job.order_by returned nothing");
    expect_in(rig_message(1), "a result of order_by is nil");
    expect_in(rig_message(2), "a result of order_by is NaN");
    expect_in(rig_message(3), "a table with named fields");
    expect_in(rig_message(4), "darn.descending: the value is nil");
    expect_in(rig_message(5), "has a cycle");
}
