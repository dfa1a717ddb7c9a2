/* Mistakes in a job, each with its own message. */
#include "tests/e2e/engine_rig.h"

#include <signal.h>

TestSuite(engine_job_errors, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

struct mistake {
    const char *code;
    const char *words;
};

/* Makes each mistake in a record of its own. */
static void expect_events(const char *fields, const struct mistake *mistakes, size_t count) {
    struct buffer cases = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_format(&cases, "if n == %zu then %s end\n", i, mistakes[i].code);
    }
    write_job("%s job.input = darn.range(0, %zu) function job.map(n, emit)\n%s end", fields,
              count - 1, buffer_text(&cases));
    buffer_free(&cases);
    darn(EXIT_HELD, "run job.lua -w 1");
    const char *messages = darn_json("events", ".[] | .message + \"|\"");
    for (size_t i = 0; i < count; i++) {
        expect_in(messages, mistakes[i].words);
        messages = strchr(strstr(messages, mistakes[i].words), '|');
    }
}

Test(engine_job_errors, a_bad_key_or_value_parks_its_record) {
    const struct mistake mistakes[] = {
        {"emit(nil, 1)", "job.lua:2: emit: the key is nil"},
        {"emit(0/0, 1)", "job.lua:3: emit: the key is NaN"},
        {"emit({name = 1}, 1)", "job.lua:4: emit: the key is a table with named fields"},
        {"emit('k', {f = print})", "job.lua:5: emit: the value has a function at .f"},
        {"local t = {} t.t = t emit('k', t)", "job.lua:6: emit: the value has a cycle"},
        {"emit('k', darn.params.limt)", "job.lua:7: darn.params: unknown parameter 'limt'"},
        {"return 'k'", "map returned a string, which darn would drop"},
    };
    expect_events("job.params = {limit = 1}", mistakes, COUNT_OF(mistakes));
}

Test(engine_job_errors, sum_checks_for_numbers_at_emit) {
    const struct mistake mistakes[] = {
        {"emit('k', '1')",
         "job.lua:2: emit: combine = \"sum\" needs a number, but the value is a s"},
        {"emit('k', nil)",
         "job.lua:3: emit: combine = \"sum\" needs a number, but the value is nil"},
        {"emit(1)", "job.lua:4: emit: this job groups by key"},
    };
    expect_events("job.combine = 'sum'", mistakes, COUNT_OF(mistakes));
}

Test(engine_job_errors, only_a_final_total_beyond_64_bits_parks_its_key) {
    write_job("job.input, job.combine = darn.items{1, 1, -1}, 'sum'\n"
              "function job.map(sign, emit)\n"
              "  emit('over', math.maxinteger) emit('back', sign * math.maxinteger)\n"
              "end");
    struct ending held = darn(EXIT_HELD, "run job.lua -w 2");
    expect_in(held.err, "does not fit in 64 bits");
    expect_in(held.err, "over\n");
    expect_text(darn(EXIT_DONE, "skip E1").out, "back\t9223372036854775807\n");
}

Test(engine_job_errors, a_reduce_that_returns_its_result_parks_the_key) {
    write_job("function job.map(line, emit) emit(line, 1) end\n"
              "function job.reduce(key, values) return values() end");
    expect_in(darn_fed("k\n", EXIT_HELD, "run job.lua -w 1").err, "reduce returned a number");
}

Test(engine_job_errors, a_job_that_does_not_load_is_refused_before_any_run) {
    const struct mistake mistakes[] = {
        {"job.combien = 'sum'", "unknown job field 'combien'; did you mean 'combine'?"},
        {"job.combine = 'summ'", "did you mean 'sum'?"},
        {"job.reduce = 1", "'reduce' must be a function"},
        {"job.map = nil", "the job has no 'map'"},
        {"if then", "job.lua:2: unexpected symbol"},
        {"require('absent')", "module 'absent' not found"},
        {"os.exit(0)", "job.lua:2: a job cannot call os.exit"},
        {"while true do end", "timed out"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        write_job("function job.map() end\n%s", mistakes[i].code);
        expect_in(darn(EXIT_REFUSED, "run job.lua --timeout 0.5").err, mistakes[i].words);
    }
    write_job("job.params = {limit = 1} function job.map() end");
    expect_in(darn(EXIT_REFUSED, "run job.lua -p limt=2").err, "did you mean 'limit'?");
    expect_text(darn_json("runs", "."), "[]");
}

Test(engine_job_errors, a_signal_ends_a_load_that_never_would) {
    write_job("gate('load')");
    struct background *run = shell_start("echo $$; exec darn run job.lua");
    gate_await("load");
    kill((pid_t)strtol(darn_out(run), NULL, 10), SIGINT);
    darn_finish(run, EXIT_INTERRUPTED);
    expect_idle();
}
