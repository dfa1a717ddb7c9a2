/* A run's versions, oldest first, and how much of the kept work each did. The last is current. */
#pragma once

#include "core/client/view/scene.h"

void versions_append(struct buffer *out, const struct version_list *versions,
                     const struct run_status *status);
void versions_append_json(struct buffer *out, const struct version_list *versions,
                          const struct run_status *status);
