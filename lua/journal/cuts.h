/* Where bytes may be cut so that masking the pieces one by one misses no secret. */
#pragma once

#include "core/model/secret.h"

/* How many bytes on each side of a cut can bear on it. */
size_t cuts_margin(const struct secret_list *secrets);
/* `offset`, or the end of the secret that lies across it. */
size_t cuts_after_secret(const struct secret_list *secrets, struct slice text, size_t offset);
/* The last cut that is safe whatever bytes follow `text`. */
size_t cuts_last_safe(const struct secret_list *secrets, struct slice text);
