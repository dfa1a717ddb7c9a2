/* Following, debugging and repairing a run from machines that have none of its data. */
#include "tests/e2e/cluster/remote_rig.h"

#include <signal.h>

TestSuite(remote_repair, .init = cluster_setup, .fini = cluster_teardown, .timeout = 120);

/* Runs darn on the host, in another folder than the submitter's, and gives all that it says. */
static const char *in_checkout(const struct host *host, const char *input, const char *arguments) {
    scratch_write(host_path(host, "typed"), input);
    return shell(
        "%s sh -c 'mkdir -p elsewhere; cd elsewhere; darn %s <../typed 2>&1; echo status $?'",
        host_prefix(host), arguments);
}

Test(remote_repair, repairs_the_polls_from_a_client_without_the_data) {
    struct remote_rig rig = remote_start_apart();
    const struct host *laptop = rig.laptop;
    shell("mkdir jobs; cp $DARN_SOURCE/jobs/polls.lua jobs; cp $DARN_SOURCE/samples/polls.txt .; "
          "sed 's/tonumber(timestamp)/(& or 0)/' jobs/polls.lua >mended.lua");
    const char *expected = shell("darn run mended.lua polls.txt --master ''");
    struct ending held = darn(EXIT_HELD, "run jobs/polls.lua polls.txt --split-size 64K");
    expect_in(held.err, "3 parked");
    expect_in(held.err, "darn debug E1 --master 10.77.");
    shell("rm -r jobs polls.txt");

    expect_in(in_checkout(laptop, "", "status"), "held");
    expect_in(in_checkout(laptop, "", "logs"), "the run is held");
    expect_in(in_checkout(laptop, "", "events E1"), "polls.txt:");
    const char *const scopes[] = {"debug E1", "debug E1 --halted"};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        const char *seen = in_checkout(laptop, "print timestamp\n", scopes[i]);
        expect_in(seen, "matched");
        expect_in(seen, "-2018\"");
    }
    expect_in(in_checkout(laptop, "continue\nprint timestamp\n", "debug E1 --partitions"),
              "-2018\"");
    expect_in(in_checkout(laptop, "", "eval --on a-1 darn.params.region"), "Abruzzo");
    expect_in(in_checkout(laptop, "6 * 7\nversions\n", "repl"), "42");
    expect_in(in_checkout(laptop, "", "break polls.lua:8 --if false"), "status 0");
    expect_in(in_checkout(laptop, "", "retry"), "status 3");
    expect_in(in_checkout(laptop, "", "diff"), "'darn fetch job --master ");

    expect_in(in_checkout(laptop, "", "fetch job"), "elsewhere/jobs/polls.lua");
    const char *job = host_path(laptop, "elsewhere/jobs/polls.lua");
    edit_file(job, "emit(name, 1)", "emit(name, 2)");
    expect_in(in_checkout(laptop, "", "fetch job"), "nothing was written");
    expect_in(in_checkout(laptop, "", "patch"), "--redo");
    shell("cp mended.lua %s", job);
    expect_in(in_checkout(laptop, "", "diff"), "+  if region");
    expect_in(in_checkout(laptop, "", "patch"), "same output on");
    expect_in(in_checkout(laptop, "", "retry"), expected);
    expect_text(shell("darn wait"), expected);
}

Test(remote_repair, debugs_a_reduce_and_redefines_it_without_any_file) {
    struct remote_rig rig = remote_start_apart();
    scratch_write("helper.lua", "return { scale = 10 }");
    write_job("function job.map(line, emit) emit(line, 1) end\n"
              "function job.reduce(key, values, emit)\n"
              "  if key == 'b' then error('no b') end\n"
              "  emit(key, require('helper').scale)\n"
              "end");
    darn_fed("a\nb\n", EXIT_HELD, "run $PWD/job.lua");
    expect_in(in_checkout(rig.laptop, "print key\n", "debug E1"), "matched");
    const char *said = in_checkout(
        rig.laptop,
        "function job.reduce(key, values, emit) emit(key, require('helper').scale) end\nretry\n",
        "repl");
    expect_in(said, "same output on 3 ");
    expect_in(said, "a\t10\nb\t10\n");
}

static void build_module(const char *path, int answer) {
    scratch_write("native.c",
                  "#include <lua.h>\n"
                  "static int get(lua_State *L) { lua_pushinteger(L, ANSWER); return 1; }\n"
                  "int luaopen_native(lua_State *L) { lua_pushcfunction(L, get); return 1; }\n");
    shell("cc -shared -fPIC $(pkg-config --cflags lua5.4) -DANSWER=%d native.c -o %s", answer,
          path);
}

Test(remote_repair, side_files_and_c_modules_travel_with_a_version) {
    struct remote_rig rig = remote_start_apart();
    shell("mkdir lib");
    build_module("lib/native.so", 1);
    scratch_write("names.csv", "id,name\n1,one\n2,two\n");
    write_job(
        "local names, get = darn.lookup('names.csv', { key = 'id' }), require('native')\n"
        "function job.map(id, emit) local known = names['2'].name emit(names[id].name, get()) end");
    darn_fed("1\n2\n3\n", EXIT_HELD, "run job.lua --lib lib --split-size 2");
    expect_text(shell("find %s -regex '.*/side/[0-9a-f]*' | wc -l", host_path(rig.node, ".")), "2");
    const char *seen = in_checkout(rig.laptop, "restart\nallow\nprint known\n", "debug E1");
    expect_in(seen, "C module native");
    expect_in(seen, "matched");

    in_checkout(rig.laptop, "", "fetch job");
    scratch_write(host_path(rig.laptop, "elsewhere/names.csv"), "id,name\n1,one\n2,two\n3,x\n");
    build_module(host_path(rig.laptop, "elsewhere/lib/native.so"), 2);
    expect_in(in_checkout(rig.laptop, "", "diff"), "C module changed: lib/native.so");
    expect_in(in_checkout(rig.laptop, "", "patch --retry"), "status 2");
    expect_in(in_checkout(rig.laptop, "", "patch --redo"), "one\t2\ntwo\t2\nx\t2\n");
}

#define GATED_JOB                              \
    "function job.map(line, emit) gate(line) " \
    "emit(line, #darn.secret('KEY') .. os.getenv('COLOUR')) end"

Test(remote_repair, a_run_outlives_its_client_and_its_master) {
    struct remote_rig rig = remote_start_on_loopback();
    write_job(GATED_JOB);
    scratch_write("in", "first\nsecond\nthird\n");
    setenv("KEY", "hunter22", true);
    struct background *client = darn_start("run job.lua in --env COLOUR=red --grace 1");
    gate_await("first");
    darn_signal(client, SIGINT);
    expect_in(darn_finish(client, EXIT_INTERRUPTED).err,
              "the run goes on, and 'darn wait --master ");
    gate_open("first");
    gate_await("second");

    client = darn_start("wait");
    unsetenv("KEY");
    pid_t master = master_pid();
    WAIT_UNTIL(strstr(darn_err(client), "map"));
    kill(master, SIGKILL);
    WAIT_UNTIL(strstr(darn_err(client), "reached the master again"));
    gate_open("second");
    gate_await("third");
    darn_signal(client, SIGKILL);
    darn_finish(client, 128 + SIGKILL);

    cluster_stop(rig.gateway);
    cluster_start_gateway(NULL);
    gate_open("third");
    expect_in(darn(EXIT_HELD, "wait").err, "without the secret KEY");
    setenv("KEY", "hunter22", true);
    expect_text(darn(EXIT_DONE, "wait").out, "first\t8red\nsecond\t8red\nthird\t8red\n");
}

Test(remote_repair, a_run_from_elsewhere_gets_secrets_only_when_it_is_named) {
    struct remote_rig rig = remote_start_apart();
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map(n, emit) assert(#darn.secret('KEY') == 8) emit(n) end");
    setenv("KEY", "short", true);
    darn(EXIT_HELD, "run job.lua");
    setenv("KEY", "hunter22", true);
    const char *refusal = "add --run 1 to give it your KEY";
    expect_in(host_darn(rig.laptop, EXIT_REFUSED, "retry").err, refusal);
    expect_in(host_darn(rig.laptop, EXIT_REFUSED, "eval '#darn.secret(\"KEY\")'").err, refusal);
    expect_in(in_checkout(rig.laptop, "status\nretry\n", "repl"), refusal);
    expect_in(in_checkout(rig.laptop, "retry\n", "debug E1"), refusal);
    unsetenv("KEY");
    darn(EXIT_HELD, "retry");
    setenv("KEY", "hunter22", true);
    expect_text(host_darn(rig.laptop, EXIT_DONE, "retry --run 1").out, "1\n");
}

Test(remote_repair, a_client_that_is_cut_off_follows_again) {
    struct remote_rig rig = remote_start_apart();
    const char *const folder = host_path(rig.node, ".");
    write_job("function job.map(line, emit) gate(line) emit(line) end");
    shell("cp job.lua %s; echo only >%s", host_path(rig.laptop, "."), host_path(rig.laptop, "in"));
    struct background *client = shell_start("%s darn run job.lua in", host_prefix(rig.laptop));
    WAIT_UNTIL(count_files_under(folder, "*/only.reached") == 1);
    host_cut(rig.laptop);
    shell("touch $(find %s -name only.reached | sed s/reached$/open/)", folder);
    expect_text(darn(EXIT_DONE, "wait").out, "only\n");
    WAIT_UNTIL(strstr(darn_err(client), "trying to reach it again"));
    host_mend(rig.laptop);
    expect_text(darn_finish(client, EXIT_DONE).out, "only\n");
}

Test(remote_repair, the_master_runs_on_event_and_hints_can_be_pasted) {
    struct remote_rig rig = remote_start_apart();
    write_job("function job.map(line, emit) error('no') end");
    shell("mkdir 'my work'; cp job.lua 'my work'; cp -p $DARN_SECRET_FILE 'my work/the key'");
    const char *hint = shell("cd 'my work'; unset DARN_MASTER DARN_SECRET_FILE; echo x | "
                             "darn run job.lua --master %s --secret-file 'the key' --on-event "
                             "'touch $DARN_EVENT' 2>&1 | grep -o 'darn skip.*--run 1'",
                             cluster_address());
    WAIT_UNTIL(count_files_under(host_path(rig.head, "."), "*/work/E1") == 1);
    expect_in(darn(EXIT_REFUSED, "clean").err, "'darn cancel --run 1 --master ");
    shell("cd 'my work'; unset DARN_MASTER DARN_SECRET_FILE; %s", hint);
    expect_state("done");
}
