#pragma once

#include "core/base/buffer.h"

/* RFC 4648's first alphabet, with padding. */
void base64_append(struct buffer *out, struct slice bytes);
