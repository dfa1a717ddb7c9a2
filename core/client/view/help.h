#pragma once

#include "core/base/buffer.h"
#include "core/client/command.h"

void help_append_overview(struct buffer *out);
void help_append_command(struct buffer *out, const struct command *command);
