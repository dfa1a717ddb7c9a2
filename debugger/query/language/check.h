/* Refuses a parsed program that has no meaning, and completes one that has. */
#pragma once

#include "debugger/query/language/program.h"

/* Every relation has a supply of rows, and roles that go together. Settles columns and keys. */
bool check_relations(struct program *program, struct error *err);
/* Its body is at one location and binds every variable once. Sets `location` and `is_local`. */
bool check_rule(struct program *program, struct rule *rule, struct error *err);
