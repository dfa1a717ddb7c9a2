#pragma once

#include "core/client/arguments.h"
#include "core/client/session.h"

/* `darn repl`. */
command_function repl_main;
