/* simdjson says that a text is not JSON, but not where. These read it again, slowly. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Sets `err` to the first flaw and its place. An integer that int64_t cannot hold counts as one.
 * Returns false. */
bool json_explain_flaw(struct slice text, struct error *err);
/* Appends the text with quotes around such integers. Fails as above on any other flaw. */
bool json_quote_big_integers(struct slice text, struct buffer *out, struct error *err);
