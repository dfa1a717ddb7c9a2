/* The rig of lua_rig.h with a journal attached. Tests run in their scratch folder. */
#pragma once

#include "lua/journal/journal.h"
#include "tests/unit/lua_rig.h"

#define JOURNAL_SUITE(name) \
    TestSuite(name, .init = journal_rig_open, .fini = journal_rig_close, .timeout = 60)

struct journal_rig {
    struct journal *journal;
    struct secret_list secrets; /* A replay is not given them. */
    struct slice recorded;      /* Of the last recording. */
    struct journal_oracle *oracle;
    uint64_t first_scope; /* Of the next run's first record. */
};

extern struct journal_rig journal_rig;

void journal_rig_open(void);
void journal_rig_close(void);

void add_secret(const char *name, const char *value);

/* Sets the job, whose map(line, emit) has these statements. It may use show(...), which emits its
 * arguments as one string, slurp(path), spill(path, text[, mode]), and the table `kept`. */
void use_map(const char *statements);

/* Each starts the job in a new state. */
void start_recording(void);
void start_replay(void);
void start_rehearsal(void);

/* Each also runs the lines as rig_map() does. A recording must have no halts. */
const char *run_unjournalled(const char *lines);
const char *record(const char *lines);
const char *replay(const char *lines);
const char *replay_from(uint64_t scope, const char *lines);
const char *rehearse(const char *lines);

const char *take_effects(void);
/* The last run had one halt, for a call that the journal lacks. */
void expect_lack(const char *words);
