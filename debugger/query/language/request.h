/* The rows that a call puts in a program's inputs. */
#pragma once

#include "debugger/query/language/program.h"

/* Refuses a call with too few or too many arguments or with one of the wrong type, and a one-shot
 * query that reads rows which rules store for later rounds. */
bool request_check(const struct program *program, const struct text_list *arguments,
                   bool is_standing, struct error *err);

/* Fills `row`, which has the input's width, with the front's name and then the first arguments.
 * Its strings point into `front`, `arguments` and the program. */
bool request_read(const struct program *program, const struct relation *input, const char *front,
                  const struct text_list *arguments, struct value *row, struct error *err);
