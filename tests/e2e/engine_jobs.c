/* The fields of a job, and the library that it sees. */
#include "tests/e2e/engine_rig.h"

TestSuite(engine_jobs, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static const char *result(void) {
    return darn(EXIT_DONE, "run job.lua -w 2").out;
}

Test(engine_jobs, each_combiner_folds_a_keys_values) {
    const char *cases[][2] = {
        {"'sum'", "0\t2550\n1\t2500\n"},
        {"'min'", "0\t2\n1\t1\n"},
        {"'max'", "0\t100\n1\t99\n"},
        {"function(a, b) return a | b end", "0\t126\n1\t127\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_job("job.input, job.combine = darn.range(1, 100), %s\n"
                  "function job.map(number, emit) emit(number %% 2, number) end",
                  cases[i][0]);
        expect_text(result(), cases[i][1]);
    }
}

Test(engine_jobs, equal_numbers_are_one_key_and_other_types_are_apart) {
    write_job("job.input = darn.items{1, 1.0, '1', true, {1}, {1.0}, {1, 'a'}, -3, 10, 2.5}\n"
              "function job.map(key, emit) emit(key, 1) end\n"
              "function job.reduce(key, values, emit)\n"
              "  local count = 0\n"
              "  for _ in values do count = count + 1 end\n"
              "  emit(key, (math.type(key) or type(key)) .. ' ' .. count)\n"
              "end");
    expect_text(result(), "true\tboolean 1\n-3\tinteger 1\n1\tinteger 2\n2.5\tfloat 1\n"
                          "10\tinteger 1\n1\tstring 1\n1\ttable 2\n1\ta\ttable 1\n");
}

Test(engine_jobs, a_key_may_have_any_length) {
    write_job("job.input, job.combine = darn.range(1, 9), 'sum'\n"
              "function job.map(n, emit) emit(('\\0k'):rep(300000) .. n %% 2, n) end\n"
              "function job.finish(results, emit)\n"
              "  for key, total in results do emit(#key .. key:sub(-1), total) end\n"
              "end");
    expect_text(result(), "6000010\t20\n6000011\t25\n");
}

Test(engine_jobs, results_are_ordered_by_group_key_and_then_as_emitted) {
    write_job("job.input = darn.range(1, 9)\n"
              "function job.map(n, emit) emit(9 - n %% 3, n) end\n"
              "function job.reduce(key, values, emit) emit('z', values()) emit('a', key) end");
    expect_text(result(), "z\t2\na\t7\nz\t1\na\t8\nz\t3\na\t9\n");
}

Test(engine_jobs, reduce_partition_sees_each_item_once_in_one_call_a_partition) {
    write_job("job.input = darn.range(1, 1000)\n"
              "function job.map(n, emit) emit(n) end\n"
              "function job.reduce_partition(items, emit)\n"
              "  darn.count('calls')\n"
              "  for n in items do darn.count('total', n) end\n"
              "end");
    darn(EXIT_DONE, "run job.lua -w 2 --partitions 3");
    expect_text(darn_json("status", ".counters"), "{\"calls\":3,\"total\":500500}");
    expect_accounts("reduce", "3 = 3 + 0 + 0 + 0");
}

Test(engine_jobs, finish_replaces_the_result_even_an_empty_one) {
    write_job("job.combine = 'sum'\n"
              "function job.map(line) darn.emit_fields(line, 1, ',') end\n"
              "function job.finish(results, emit)\n"
              "  local all = {}\n"
              "  for word, count in results do all[#all + 1] = word .. count end\n"
              "  emit(#all, table.concat(all, ' '))\n"
              "end");
    expect_text(darn_fed("b,a\nb,,c\n", EXIT_DONE, "run job.lua -w 2").out, "4\t1 a1 b2 c1\n");
    expect_accounts("finish", "1 = 1 + 0 + 0 + 0");
    expect_text(result(), "0\t\n");
}

Test(engine_jobs, setup_and_teardown_bracket_every_lua_state) {
    write_job("job.input = darn.range(1, 4)\n"
              "local seen\n"
              "function job.setup() seen = 0 end\n"
              "function job.map(n, emit) seen = seen + 1 emit(seen) end\n"
              "function job.teardown() print('saw ' .. seen) end");
    expect_text(darn(EXIT_DONE, "run job.lua -w 1 --split-size 2").out, "1\n2\n1\n2\n");
    cr_assert_eq(count_logged("saw 2$"), 2);
}

Test(engine_jobs, an_override_keeps_the_type_of_its_default) {
    write_job("job.params = {text = 'a', whole = 1, real = 0.5, flag = false, kept = {1}}\n"
              "job.input = darn.range(1, 1)\n"
              "function job.map(_, emit) emit(darn.params) end");
    expect_text(darn(EXIT_DONE, "run job.lua -w 1 -p text=7 -p whole=7 -p real=7 -p flag=true").out,
                "{\"flag\":true,\"kept\":[1],\"real\":7.0,\"text\":\"7\",\"whole\":7}\n");
    expect_in(darn(EXIT_REFUSED, "run job.lua -p whole=1.5").err, "'whole' must be an integer");
}

Test(engine_jobs, modules_are_shipped_with_the_job_and_outlive_their_files) {
    scratch_write("near.lua", "return 'near'");
    scratch_write("lib/far/away.lua", "return 'far'");
    write_job("local near = require('near')\n"
              "job.input = darn.range(1, 1)\n"
              "function job.map(_, emit) assert(exists('mended')) emit(near, require('far.away') "
              ".. '') end");
    darn(EXIT_HELD, "run job.lua -w 1 --lib lib");
    shell("rm -r job.lua near.lua lib; touch mended");
    expect_text(darn(EXIT_DONE, "retry").out, "near\tfar\n");
}
