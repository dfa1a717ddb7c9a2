/* math.random, seeded afresh for each record that uses it, so that a record draws the same numbers
 * however the input is split. math.randomseed lasts to the end of its record. Outside one, it also
 * chooses among the sequences that later records get. */
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

struct random_seeds {
    bool is_seeded;
    uint64_t seeded_record; /* The record that the generator is seeded for; 0 for outside any. */
    uint64_t job_seed;
};

int random_draw(lua_State *L);
int random_set_seed(lua_State *L);
