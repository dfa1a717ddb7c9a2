#include "core/client/view/versions.h"

#include "core/base/encoding/json.h"
#include "core/base/text.h"
#include "core/client/view/grid.h"
#include "core/client/view/status.h"

#include <inttypes.h>

static uint64_t done_by(const struct phase_status *phase, const struct version *version) {
    LIST_EACH (share, &phase->versions) {
        if (share->version == version->number) return share->done;
    }
    return 0;
}

static const char *note_of(const struct version *version) {
    return *version->note ? version->note : "as submitted";
}

void versions_append(struct buffer *out, const struct version_list *versions,
                     const struct run_status *status) {
    struct grid grid = {0};
    grid_add_row(&grid);
    grid_add(&grid, "version");
    grid_add(&grid, "made");
    size_t column = 2;
    LIST_EACH (phase, &status->phases) {
        grid.aligns_right[column++] = true;
        grid_add(&grid, "%s", phase->name);
    }
    grid_add(&grid, "change");
    LIST_EACH (version, versions) {
        grid_add_row(&grid);
        grid_add(&grid, "v%" PRIu32 "%s", version->number,
                 version->number == versions->count ? " (current)" : "");
        grid_add(&grid, "%s", status_local_time(version->created_ms).text);
        LIST_EACH (phase, &status->phases)
            grid_add(&grid, "%s", text_count(done_by(phase, version)).text);
        grid_add(&grid, "%s", note_of(version));
    }
    grid_finish(&grid, out);
}

void versions_append_json(struct buffer *out, const struct version_list *versions,
                          const struct run_status *status) {
    buffer_append_byte(out, '[');
    LIST_EACH (version, versions) {
        buffer_format(
            out, "%s{\"version\":%" PRIu32 ",\"created_ms\":%" PRIu64 ",\"current\":%s,\"note\":",
            version == versions->items ? "" : ",", version->number, version->created_ms,
            version->number == versions->count ? "true" : "false");
        json_append_string(out, slice_of_text(note_of(version)), JSON_REPLACE_INVALID);
        buffer_append_text(out, ",\"done\":{");
        LIST_EACH (phase, &status->phases) {
            buffer_format(out, "%s\"%s\":%" PRIu64, phase == status->phases.items ? "" : ",",
                          phase->name, done_by(phase, version));
        }
        buffer_append_text(out, "}}");
    }
    buffer_append_text(out, "]\n");
}
