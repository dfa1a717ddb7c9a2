/* An observer for the rig's host, which follows a script and writes down what it sees. */
#pragma once

#include "lua/observe/observer.h"
#include "tests/unit/lua_rig.h"

struct onlooker {
    struct observer observer;
    /* A letter for each stop: step, next, finish, continue or abandon. After the last, it
     * continues. */
    const char *moves;
    void (*on_stop)(const struct stop *stop);
    struct breakpoint_list breakpoints;
    struct halt_list halts; /* Of every stop. */
    const char *trail;
};

extern struct onlooker onlooker;

/* Inspects `body` as rig_inspect() does, and makes an observed host that has not started. */
void onlooker_create(const char *body);
/* The same, started. */
void onlooker_start(const char *body);
/* Adds a breakpoint, by default in job.lua. */
void onlooker_break(struct breakpoint breakpoint);
/* The stops since the last call, each as a letter for its reason and its line: "B3 S4 H4". */
const char *onlooker_trail(void);

/* From on_stop(). A failure starts with "! ". */
const char *onlooker_evaluate(uint32_t frame, const char *code);
/* As "0 line = 1; 0 ^total = 2", with the frame first and ^ for an upvalue. */
const char *onlooker_spell(const struct variable_list *variables);
void onlooker_add_secret(const char *name, const char *value);
