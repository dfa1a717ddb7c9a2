#pragma once

#include "core/client/arguments.h"
#include "core/client/session.h"

/* `darn debug`: the terminal's front to a replay, or to a task that is paused on its worker. */
command_function debug_main;
