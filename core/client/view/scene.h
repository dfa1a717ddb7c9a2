/* A run at one moment, and the words for its parts. The views in this folder turn it into text
 * that is safe for a terminal; they ask nothing and write nothing themselves. */
#pragma once

#include "core/client/state.h"
#include "core/model/version.h"

/* How much of each event a scene holds: a little more than any short report shows. */
enum { SCENE_RECORD_LIMIT = 5, SCENE_TEXT_LIMIT_BYTES = 1024 };

struct scene {
    struct run_status status;
    struct event_status_list events;
};

/* The phase that the run is in; NULL while it puts results in order, and after the last. */
const struct phase_status *scene_current_phase(const struct run_status *status);
/* Appends "done", "held in map" and the like. */
void scene_append_state(struct buffer *out, const struct run_status *status);
/* Appends the status as one line of JSON, with the events as one more field. */
void scene_append_json(struct buffer *out, const struct scene *scene);
