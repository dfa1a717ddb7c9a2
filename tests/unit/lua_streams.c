#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_streams);

#define NO_MAP "function job.map() end "
#define BRACKETS NO_MAP "function job.combine(a, b) return '(' .. a .. b .. ')' end "
#define COPY_ITEMS \
    "(items, emit) for k, v in items do if v == nil then emit(k) else emit(k, v) end end end"

/* Each digit is a value, and a space starts a split. */
static void add_values(const char *key, const char *digits) {
    for (const char *digit = digits; *digit; digit++) {
        if (*digit == ' ') continue;
        rig_add_item(key, rig_packed(*digit - '0'), digit > digits && digit[-1] == ' ');
    }
}

static const char *reduce_key(const char *digits) {
    add_values("k", digits);
    rig_add_record(RECORD_KEY, rig_key("k"));
    return rig_run();
}

static const char *run_whole(enum record_kind kind) {
    rig_add_record(kind, (struct slice){0});
    return rig_run();
}

Test(lua_streams, reduce_gets_its_key_and_each_value) {
    rig_start(NO_MAP "function job.reduce(key, values, emit)\n"
                     "for value in values do emit(key, value) end emit(values() == nil) end");
    expect_text(reduce_key("12 3"), "k=1;k=2;k=3;true;");
}

Test(lua_streams, a_combiner_folds_within_splits_and_then_across_them) {
    rig_start(BRACKETS);
    expect_text(reduce_key("123 4 56"), "k=\"((((12)3)4)(56))\";");
    expect_text(reduce_key("7"), "k=7;");
    rig_start(BRACKETS "function job.reduce(_, values, emit) for v in values do emit(v) end end");
    expect_text(reduce_key("1 23"), "\"(1(23))\";");
}

Test(lua_streams, a_partition_is_folded_key_by_key_and_results_are_not) {
    rig_start(BRACKETS "function job.reduce_partition" COPY_ITEMS
                       " function job.finish" COPY_ITEMS);
    add_values("a", "12 3");
    add_values("b", "4");
    add_values("c", "56");
    expect_text(run_whole(RECORD_PARTITION), "a=\"((12)3)\";b=4;c=\"(56)\";");
    add_values("a", "12");
    expect_text(run_whole(RECORD_RESULTS), "a=1;a=2;");
}

Test(lua_streams, items_are_what_was_emitted_even_false_and_null) {
    rig_start(NO_MAP "function job.finish" COPY_ITEMS);
    rig_add_item(NULL, slice_of_text("\xc2"), false);
    rig_add_item(NULL, slice_of_text("\xc0"), false);
    rig_add_item("k", slice_of_text("\xc2"), false);
    expect_text(run_whole(RECORD_RESULTS), "false;null;k=false;");
}

Test(lua_streams, an_iterator_kept_past_its_record_raises) {
    rig_start(NO_MAP "local kept function job.reduce(_, values)\nkept = kept or values kept() end");
    reduce_key("12");
    cr_assert_eq(rig.halts.count, 0);
    reduce_key("12");
    expect_in(rig_message(0), "job.lua:2: this iterator belongs to a call that has returned");
}

Test(lua_streams, a_failing_combiner_is_blamed_and_cannot_be_caught) {
    rig_start(NO_MAP "function job.combine(a, b)\nreturn a + nil end\n"
                     "function job.reduce_partition(items, emit) pcall(items) emit(1) end");
    add_values("a", "12");
    expect_text(run_whole(RECORD_PARTITION), "");
    expect_text(rig_message(0), "job.lua:2: attempt to perform arithmetic on a nil value");
    cr_assert_eq(rig.halts.items[0].site, SITE_COMBINE);
    expect_in(rig_stack(&rig.halts.items[0]), "job.lua:2 job.combine < ");
}

Test(lua_streams, a_combiner_must_return_plain_data_and_do_no_more) {
    rig_start(NO_MAP "\nfunction job.combine(a)\n"
                     "if a == 1 then return print elseif a == 2 then darn.count('x') end end");
    reduce_key("11");
    expect_in(rig_message(0), "job.lua:2: combine: the value is a function");
    cr_assert_eq(rig.halts.items[0].site, SITE_COMBINE);
    reduce_key("22");
    expect_in(rig_message(0), "job.lua:3: darn.count: called outside a record, during combine");
    reduce_key("33");
    expect_in(rig_message(0), "job.lua:2: combine returned nil");
}

Test(lua_streams, a_failed_or_damaged_stream_fails_the_record) {
    rig_start(NO_MAP "function job.reduce(_, values) while pcall(values) do end values() end");
    rig.items_fail = true;
    reduce_key("12");
    cr_assert_eq(rig.silent_failures, 1);
    rig_start(NO_MAP "function job.reduce(_, values) values() end");
    rig_add_item("k", slice_of_text("\x92\x01"), false);
    reduce_key("");
    expect_in(rig_message(0), "a stored value is damaged");
}

static bool fold(int64_t a, int64_t b, int64_t expected) {
    struct slice values[] = {rig_packed(a), rig_packed(b), rig_packed(1)};
    struct buffer out = {0};
    bool is_folded = host_fold(rig.host, values, 3, &out);
    cr_assert(
        slice_equal(buffer_slice(&out), is_folded ? rig_packed(expected) : (struct slice){0}));
    buffer_free(&out);
    return is_folded;
}

static void fold_in_every_way(void) {
    cr_assert(fold(9, 3, 5));
    cr_assert_not(fold(-1, 0, 0));
    cr_assert_not(fold(-2, 0, 0));
    cr_assert_not(fold(-3, 0, 0));
}

Test(lua_streams, a_fold_between_records_fails_without_harm) {
    rig.settings.memory_bytes = 4 << 20;
    rig_start("function job.map(line, emit) emit(line, 1) end\n"
              "function job.combine(a, b)\n"
              "  if a == -1 then error('no') elseif a == -2 then return ('x'):rep(1 << 30) end\n"
              "  local hoard = {} while a == -3 do hoard = {hoard} end\n"
              "  return a - b end");
    rig.on_done = fold_in_every_way;
    expect_text(rig_map("a|b"), "a=1;b=1;");
    cr_assert_not(host_is_spoiled(rig.host));
}
