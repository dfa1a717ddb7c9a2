/* Data several times the size of --memory passes through workers that stay near it. */
#include "tests/e2e/engine_rig.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

TestSuite(engine_memory, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

enum { MEMORY_KIB = 16 << 10, CHILD_LIMIT = 8 };

/* Mapped files are left out: the system takes their pages back when it needs them. */
static long own_kib(pid_t process) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", process);
    FILE *status = fopen(line, "re");
    if (!status) return 0;
    long kib = 0;
    while (fgets(line, sizeof line, status)) {
        if (strstr(line, "RssAnon:")) kib = strtol(line + strlen("RssAnon:"), NULL, 10);
    }
    fclose(status);
    return kib;
}

/* The most that a process below `parent` holds together with its own parent. */
static long largest_pair_kib(pid_t parent, long parent_kib) {
    pid_t children[CHILD_LIMIT];
    long largest = 0;
    for (size_t i = process_children(parent, children, CHILD_LIMIT); i-- > 0;) {
        long kib = own_kib(children[i]), below = largest_pair_kib(children[i], kib);
        largest = MAX(largest, MAX(below, parent_kib + kib));
    }
    return largest;
}

static void run_within_memory(void) {
    darn_use_release();
    struct background *run = darn_start("run job.lua -w 2 --memory %dK -o result", MEMORY_KIB);
    long peak_kib = 0;
    for (struct patience patience = {0}; !darn_has_ended(run); patience_spend(&patience, "run")) {
        long kib = largest_pair_kib(getpid(), 0);
        peak_kib = MAX(peak_kib, kib);
    }
    darn_finish(run, EXIT_DONE);
    cr_assert(peak_kib > 0 && peak_kib < 2L * MEMORY_KIB, "a worker held %ld KiB", peak_kib);
}

Test(engine_memory, millions_of_distinct_keys) {
    write_job("job.input, job.combine = darn.range(1, 4000000), 'sum'\n"
              "function job.map(n, emit) emit(n * 1234567 %% 4000000, 1) end");
    run_within_memory();
    shell("seq 0 3999999 | sed 's/$/\\t1/' | cmp - result");
}

Test(engine_memory, millions_of_values_under_one_key) {
    write_job("job.input = darn.range(1, 4000000)\n"
              "function job.map(n, emit) emit('all', n) end\n"
              "function job.reduce(key, values, emit)\n"
              "  local last = 0\n"
              "  for n in values do assert(n == last + 1) last = n end\n"
              "  emit(key, last)\n"
              "end");
    run_within_memory();
    expect_text(scratch_read("result"), "all\t4000000\n");
}
