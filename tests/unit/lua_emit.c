#include "core/base/encoding/varint.h"
#include "core/base/memory.h"
#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_emit);

Test(lua_emit, keys_and_values_of_every_kind_pass) {
    expect_text(rig_do("emit('a', 1) emit(2.0, 2.0) emit(false, false) emit({1, {'x'}}, 'y')"
                       "emit(darn.null) emit('t', {1, {a = darn.null}, {}}) emit(0.5, 0/0)"),
                "a=1;2=2.0;false=false;[1,[x]]=\"y\";null;t=[1,{\"a\":null},[]];0.5=null;");
}

Test(lua_emit, map_keys_are_sorted_however_the_table_was_built) {
    const char *output =
        rig_do("local a, b = {}, {}\n"
               "local keys = {'b', 'a', 'ab', 10, 9, -1.5, true, false}\n"
               "for i = 1, #keys do a[keys[i]] = 0 b[keys[#keys + 1 - i]] = 0 end\n"
               "emit(a) emit(b)");
#define SORTED "{\"false\":0,\"true\":0,\"-1.5\":0,\"9\":0,\"10\":0,\"a\":0,\"ab\":0,\"b\":0};"
    expect_text(output, SORTED SORTED);
}

Test(lua_emit, a_list_with_holes_keeps_its_indexes_and_shared_parts_are_no_cycle) {
    expect_text(rig_do("emit({1, nil, 3}) local t = {1} emit({t, t, z = {y = t, x = 2}})"),
                "{\"1\":1,\"3\":3};{\"1\":[1],\"2\":[1],\"z\":{\"x\":2,\"y\":[1]}};");
}

struct misuse {
    const char *statements;
    const char *message;
};

static void assert_refused(const char *fields, const struct misuse *misuses, size_t count) {
    for (size_t i = 0; i < count; i++) {
        rig_start(arena_format(&rig.arena, "%s\nfunction job.map(line, emit) emit('k', 1)\n%s\nend",
                               fields, misuses[i].statements));
        expect_text(rig_map("x"), "");
        expect_in(rig_message(0), misuses[i].message);
    }
}

Test(lua_emit, each_misuse_has_its_own_message_at_the_users_line) {
    static const struct misuse MISUSES[] = {
        {"emit(nil, 1)", "job.lua:3: emit: the key is nil"},
        {"return emit(0/0, 1)", "job.lua:3: emit: the key is NaN"},
        {"emit({1, print}, 1)", "job.lua:3: emit: the key holds a function"},
        {"emit({a = 1}, 1)", "the key is a table with named fields"},
        {"emit(darn.null, 1)", "the key is darn.null"},
        {"local t = {} t[1] = t emit(t, 1)", "the key has a cycle"},
        {"emit('k', nil)", "job.lua:3: emit: the value is nil; use darn.null"},
        {"emit()", "the value is nil"},
        {"emit(print)", "the value is a function;"},
        {"emit({rows = {1, {f = print}}})", "the value has a function at .rows[2].f;"},
        {"emit({io.stdout})", "the value has a userdata at [1];"},
        {"emit({a = {[{}] = 1}})", "the value has a table as a table key at .a;"},
        {"local t = {a = {}} t.a.b = t emit(t)", "the value has a cycle at .a.b;"},
        {"local t = {} for _ = 1, 30 do t = {t} end emit(t)", "more than 30 deep"},
        {"emit('k', 1, 2)", "got 3 arguments"},
        {"string.gsub('a', '.', emit, 1) string.gsub('abc', '(.)(.)(.)', emit)", "job.lua:3: emit"},
        {"return line", "job.lua:2: job.map returned a string, which darn would drop"},
        {"darn.emit_fields(line)", "darn.emit_fields: the value is nil"},
    };
    assert_refused("", MISUSES, COUNT_OF(MISUSES));
}

Test(lua_emit, a_built_in_combiner_takes_only_keyed_numbers) {
    static const struct misuse MISUSES[] = {
        {"emit('k', '1')", "job.lua:3: emit: combine = \"min\" needs a number, but the value is a "
                           "string; convert it with tonumber"},
        {"emit('k', nil)", "the value is nil"},
        {"emit(1, 0/0)", "the value is NaN"},
        {"darn.emit_fields(line, {})", "the value is a table"},
        {"emit(1)", "map must call emit(key, value)"},
    };
    assert_refused("job.combine = 'min'", MISUSES, COUNT_OF(MISUSES));
}

Test(lua_emit, thirty_levels_and_a_false_result_pass) {
    expect_in(rig_do("local t = {} for _ = 1, 29 do t = {t} end emit(t) return false"), "[[]]");
}

Test(lua_emit, a_table_that_expands_beyond_memory_is_refused) {
    rig.settings.memory_bytes = 1 << 20;
    static const struct misuse MISUSE = {"local t = {} for _ = 1, 29 do t = {t, t} end emit(t)",
                                         "too large"};
    assert_refused("", &MISUSE, 1);
}

Test(lua_emit, only_reduce_partition_without_a_combiner_takes_bare_values) {
    rig_start("function job.map(line, emit) emit(line) end function job.reduce_partition() end");
    expect_text(rig_map("x"), "\"x\";");
    static const struct misuse MISUSE = {"emit(line)", "map must call emit(key, value)"};
    assert_refused("function job.reduce() end", &MISUSE, 1);
    assert_refused("job.combine = math.max function job.reduce_partition() end", &MISUSE, 1);
}

Test(lua_emit, nothing_emits_or_counts_outside_a_record) {
    rig_start("local kept function job.map(_, emit) kept = emit end\n"
              "function job.teardown() kept('k', 1) end");
    rig_map("x");
    cr_assert_not(host_stop(rig.host));
    expect_in(host_halt(rig.host)->message.data,
              "job.lua:2: emit: called outside a record, during teardown");
    expect_in(rig_inspect("darn.count('x')"), "darn.count: called outside a record");
}

Test(lua_emit, a_failed_driver_fails_the_record_even_if_that_is_caught) {
    rig_start("function job.map(line, emit) while true do pcall(emit, line, 1) end end");
    rig.emits_fail = true;
    rig_map("a|b");
    cr_assert_eq(rig.silent_failures, 2);
    cr_assert_eq(rig.halts.count, 0);
}

Test(lua_emit, records_may_be_integers_or_packed_values) {
    rig_start("job.input = darn.items{{a = {1, 2.5}}, 's', darn.null, ('x'):rep(32), -300}\n"
              "function job.map(item, emit) emit(item) end");
    cr_assert_eq(rig.version.shape.inputs.items[0].item_count, 5);
    for (struct slice item; varint_take_sized(&rig.listed_items, &item);) {
        rig_add_record(RECORD_PACKED, item);
    }
    LIST_PUSH_IN(&rig.arena, &rig.records, (struct record){RECORD_INTEGER, .integer = INT64_MIN});
    expect_text(rig_run(), "{\"a\":[1,2.5]};\"s\";null;\"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\";-300;"
                           "-9223372036854775808;");
}

Test(lua_emit, a_pair_beyond_the_limit_fails_its_record) {
    rig_start("local half = ('x'):rep(33 << 20)\n"
              "local ways = {{half, half}, {{half}, half}, {{half, half}}, {{half, half}, 1}}\n"
              "function job.map(line, emit) if line == 'fine' then return emit(1) end\n"
              "  if line == 'fields' then return darn.emit_fields(half, half) end\n"
              "  emit(table.unpack(ways[tonumber(line)])) end");
    expect_text(rig_map("1|2|3|4|fields|fine"), "1;");
    for (size_t i = 0; i < 5; i++) expect_in(rig_message(i), "64 MB");
}
