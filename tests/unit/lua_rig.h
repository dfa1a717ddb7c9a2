/* A job under test: inspected, started, and driven from lists in memory. Each test has its own
 * process, so there is one rig. */
#pragma once

#include "lua/host/host.h"
#include "lua/inspection/inspect.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

/* Declares a suite whose tests use the rig. */
#define RIG_SUITE(name) TestSuite(name, .init = rig_open, .fini = rig_close, .timeout = 60)

DEFINE_LIST(record_list, struct record);
DEFINE_LIST(item_list, struct item);
DEFINE_LIST(halt_list, struct halt);

struct rig {
    struct driver driver;
    struct arena arena;
    struct settings settings;
    struct version version;
    struct slice listed_items;
    struct host *host;

    /* What the next rig_run() feeds the job. All its records draw on the one list of items. */
    struct record_list records;
    struct item_list items;
    size_t records_taken, items_taken;
    bool emits_fail, items_fail, declines_stacks;
    void (*on_emit)(void);
    void (*on_done)(void);

    /* What came of it. */
    struct buffer output; /* As "key=value;" in JSON, of the records that were done. */
    size_t kept_bytes;
    struct halt_list halts;
    size_t silent_failures;
};

extern struct rig rig;

void rig_open(void);
void rig_close(void);

/* Inspects `source` as the job called `name`. Returns the error, or NULL. */
const char *rig_inspect_as(const char *name, const char *source);
/* The same for job.lua, with `darn` and an empty table `job` declared on its first line, and `job`
 * returned after it. */
const char *rig_inspect(const char *body);
/* Replaces the host with one for the inspected version, and returns what host_start() does. */
bool rig_restart(void);
/* rig_inspect() and rig_restart(), which must both succeed. */
void rig_start(const char *body);

void rig_add_record(enum record_kind kind, struct slice bytes);
struct slice rig_key(const char *text);
struct slice rig_packed(int64_t number);
/* `key` may be NULL for none. An item starts a key when that differs from the last. */
void rig_add_item(const char *key, struct slice value, bool starts_split);
/* Runs the records that were added, and returns their output. */
const char *rig_run(void);
/* Runs each piece of `lines` between '|' as a record. */
const char *rig_map(const char *lines);
/* Runs `statements` as the body of map(line, emit) on one record, which must be done. */
const char *rig_do(const char *statements);

const char *rig_message(size_t index);
/* The stack of a halt, as "file:line function" for each frame, joined by " < ". */
const char *rig_stack(const struct halt *halt);

/* A signal calls `handler` two milliseconds from now. */
void rig_alarm_soon(void (*handler)(int));
