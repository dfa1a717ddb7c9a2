/* Limits on a job, on its options, and on what its records do. */
#include "tests/e2e/limits/rig.h"

#include <signal.h>

LIMIT_SUITE(job_limits);

struct excess {
    const char *code;
    const char *words;
    unsigned megabytes;
};

/* copies(n) is a list that takes n MB when it is stored, and 1 MB in Lua. */
#define HELPERS                                                                             \
    "local function list(count, make) "                                                     \
    "  local items = {} for i = 1, count do items[i] = make(i) end return items end "       \
    "local function copies(count) "                                                         \
    "  local text = ('x'):rep(1 << 20) return list(count, function() return text end) end " \
    "local function nested(depth) "                                                         \
    "  local value = 1 for _ = 1, depth do value = {value} end return value end\n"

Test(job_limits, a_call_is_refused) {
    write_job("job.input, job.combine = darn.range(1, 4194305), 'sum' function job.map() end");
    const char *const calls[][2] = {
        {"run job.lua -w 1025", "from 1 to 1,024"},
        {"run job.lua --memory 15M", "--memory must be at least 16 MB"},
        {"run job.lua --partitions 4097", "4,096"},
        {"run job.lua --split-size 1", "4,194,305 splits, and the limit is 4,194,304; raise"},
        {"run job.lua --sample 1000000001", "from 1 to 1,000,000,000"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        expect_in(darn(EXIT_REFUSED, "%s", calls[i][0]).err, calls[i][1]);
    }
}

Test(job_limits, a_worker_with_a_long_name_is_refused) {
    struct background *master = darn_start("master --listen 127.0.0.1:0");
    WAIT_UNTIL(strchr(darn_out(master), '\n'));
    expect_in(darn(EXIT_REFUSED, "worker --name %065d --master %s", 0, darn_out(master)).err,
              "up to 64");
    darn_signal(master, SIGTERM);
    darn_finish(master, ANY_STATUS);
}

Test(job_limits, a_job_is_refused) {
    const struct excess jobs[] = {
        {"job = {stages = list(65, function() return {map = print} end)}", "over 64 stages", 0},
        {"job.output = {columns = list(16385, tostring)}", "over 16384 names", 0},
        {"job.input = darn.items(copies(10000))", "the list is larger than 128 MB", 256},
        {"job.params = {text = copies(65)}", "code and parameters may take 64 MB", 256},
        {"job.input, job.inputs = nil, {[('n'):rep(65)] = {}}", "needs a short name", 0},
    };
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        allow_megabytes(jobs[i].megabytes);
        write_job(HELPERS "job.input, job.map = darn.range(1, 1), print %s", jobs[i].code);
        expect_in(darn(EXIT_REFUSED, "run job.lua -w 1").err, jobs[i].words);
    }
}

Test(job_limits, too_much_code_is_refused) {
    shell("truncate -s 10G input; printf 'return 1 --' >large.lua; truncate -s 64M large.lua");
    expect_in(darn(EXIT_REFUSED, "run input").err,
              "input: a job's code and parameters may take 64 MB, and these take 10 GB");
    allow_megabytes(192);
    write_job("job.input, job.map = darn.range(1, 1), print require('large')");
    expect_in(darn(EXIT_REFUSED, "run job.lua").err, "job.lua: a job's code and parameters");
}

Test(job_limits, a_record_is_parked_alone) {
    const struct excess records[] = {
        {"emit(copies(10000))", "the value takes more than 64 MB", 128},
        {"emit(copies(10000), 1)", "the key takes more than 64 MB", 128},
        {"emit(copies(32), copies(32))", "may take 64 MB together", 128},
        {"emit(nested(30)) emit(nested(31))", "nests tables more than 30 deep", 0},
        {"emit(nested(100000), 1)", "nests arrays more than 30 deep", 0},
        {"darn.json.decode(('['):rep(1024) .. 1 .. (']'):rep(1024))", "nests more than 1,023 deep",
         0},
        {"darn.time.format(253402300800)", "outside the years 0 to 9999", 0},
        {"darn.regex(('()'):rep(201))", "over 200 groups", 0},
        {"darn.regex('^(a+)+$'):match(('a'):rep(60) .. '!')", "(match limit exceeded)", 256},
        {"darn.regex('^(?:a|b)*$'):find(('ab'):rep(10 << 20))", "(JIT stack limit reached)", 320},
        {"for i = 1, 1001 do darn.count('n' .. i) end", "more than 1,000 names", 0},
        {"darn.count(('n'):rep(201))", "1 to 200 bytes", 0},
        {"darn.span(('n'):rep(201), print)", "1 to 200 bytes", 0},
    };
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        allow_megabytes(records[i].megabytes);
        write_job(HELPERS "job.input = darn.range(1, 3)\n"
                          "function job.map(n, emit) if n == 2 then %s end end",
                  records[i].code);
        const char *report = darn(EXIT_HELD, "run job.lua -w 1").err;
        expect_in_order(report, "2 records done, 1 parked", records[i].words);
    }
}

Test(job_limits, a_record_that_outgrows_its_memory_is_parked) {
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map() local all = {} while true do all[#all + 1] = {} end end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 1 --memory 32M").err, "16 MB that --memory leaves");
}

Test(job_limits, further_names_of_spans_count_as_one) {
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map() for i = 1, 1e5 do darn.span('own ' .. i, os.clock) end end");
    darn(EXIT_DONE, "run job.lua -w 1");
    expect_text(shell("darn query operations >rows; grep -c 'own ' rows; grep -c '(other)' rows"),
                "100\n1");
}
