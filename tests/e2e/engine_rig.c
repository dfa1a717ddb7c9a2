#include "tests/e2e/engine_rig.h"

#include <stdio.h>

/* On one line, so that messages give the lines of the body. */
static const char PRELUDE[] =
    "local darn, job = require('darn'), {} "
    "local function exists(name) local file = io.open(name) return file and file:close() end "
    "local function gate(name) "
    "  io.open(name .. '.reached', 'w'):close() "
    "  while not exists(name .. '.open') do darn.sleep(0.02) end "
    "end ";

void write_job(const char *body, ...) {
    scratch_write("job.lua", PRELUDE);
    scratch_append("job.lua", EXPANDED(body));
    scratch_append("job.lua", "\nreturn job\n");
}

void gate_await(const char *name) {
    char sign[64];
    snprintf(sign, sizeof sign, "%s.reached", name);
    WAIT_UNTIL(scratch_exists(sign));
}

void gate_open(const char *name) {
    char sign[64];
    snprintf(sign, sizeof sign, "%s.open", name);
    scratch_write(sign, "");
}

void edit_file(const char *name, const char *old, const char *replacement) {
    const char *text = scratch_read(name);
    const char *found = strstr(text, old);
    cr_assert(found, "%s has no <%s>", name, old);
    scratch_write_bytes(name, (struct slice){text, (size_t)(found - text)});
    scratch_append(name, replacement);
    scratch_append(name, found + strlen(old));
}

struct ending hold_polls(const char *options) {
    darn_copy("jobs/polls.lua samples/polls.txt");
    return darn(EXIT_HELD, "run polls.lua polls.txt -w 2 %s", options);
}

void mend_polls(const char *fallback) {
    shell("sed -i 's/tonumber(timestamp)/(& or %s)/' polls.lua", fallback);
}

pid_t master_pid(void) {
    return (pid_t)darn_number("status", ".master.pid | select(. > 0)");
}

void expect_accounts(const char *phase, const char *expected) {
    expect_text(darn_json("status",
                          ".phases[] | select(.name == \"%s\") | "
                          "\"\\(.read) = \\(.done) + \\(.filtered) + \\(.parked) + \\(.skipped)\"",
                          phase),
                expected);
}

void expect_state(const char *expected) {
    expect_text(darn_json("status", ".state"), expected);
}

long count_logged(const char *pattern) {
    return shell_number("darn logs >log.copy && { grep -cE '%s' log.copy || true; }", pattern);
}

size_t count_in(const char *text, const char *words) {
    size_t count = 0;
    for (; (text = strstr(text, words)); text++) count++;
    return count;
}

size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

void expect_idle(void) {
    cr_assert(darn_is_idle(), "a process outlived its command");
}
