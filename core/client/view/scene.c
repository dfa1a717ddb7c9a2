#include "core/client/view/scene.h"

#include "core/base/encoding/json.h"

const struct phase_status *scene_current_phase(const struct run_status *status) {
    LIST_EACH (phase, &status->phases) {
        if (strcmp(phase->name, status->phase) == 0) return phase;
    }
    return NULL;
}

void scene_append_state(struct buffer *out, const struct run_status *status) {
    buffer_append_text(out, status->state);
    if (status->phase[0] && !state_is(status, STATE_DONE))
        buffer_format(out, " in %s", status->phase);
}

void scene_append_json(struct buffer *out, const struct scene *scene) {
    json_append_struct(out, &run_status_schema, &scene->status);
    out->size -= strlen("}");
    buffer_append_text(out, ",\"events\":");
    json_append_structs(out, &event_status_schema, scene->events.items, scene->events.count);
    buffer_append_text(out, "}\n");
}
