/* A user's shell command that is told of something. The news reaches it as JSON on its standard
 * input and in its environment, never in its text, so no record can be taken for shell syntax. What
 * it prints goes to standard error. */
#pragma once

#include "core/base/slice.h"
#include "core/launch/process.h"

struct hook_plan {
    const char *command;
    struct slice json;            /* One line, without its end. */
    const char *const *variables; /* Each is NAME=VALUE. Ends with NULL. */
    const char *directory;        /* NULL for this process's. */
    process_exit_handler *on_exit;
    void *owner;
};

struct process *hook_start(uv_loop_t *loop, const struct hook_plan *plan, struct error *err);
