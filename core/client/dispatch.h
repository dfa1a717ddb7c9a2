#pragma once

#include "core/client/session.h"

/* Carries out one command line, given its words after "darn". */
enum exit_status dispatch_command(struct session *session, const struct text_list *words);
