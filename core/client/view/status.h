#pragma once

#include "core/base/text.h"
#include "core/client/view/scene.h"
#include "core/net/messages/reception.h"

/* As in "2018-03-02 14:05:00"; "" for 0. */
struct short_text status_local_time(uint64_t wall_ms);

/* `now_ms` is the wall clock. */
void status_append(struct buffer *out, const struct scene *scene, uint64_t now_ms);
/* One row for each run, under a header. */
void status_append_runs(struct buffer *out, const struct run_status_list *runs);
