/* `darn ui`: serves a page for looking at runs and repairing them, until it is interrupted. */
#pragma once

#include "core/client/arguments.h"
#include "core/client/session.h"

command_function web_main;
