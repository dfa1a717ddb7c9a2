/* A node's Setting table: what could make one node behave unlike another. */
#pragma once

#include "core/model/run.h"
#include "storage/telemetry/recorder.h"

/* Zeroed, it has nothing. */
struct inventory {
    struct buffer system; /* The rows that last as long as the process. */
    struct buffer run;    /* Those that were last recorded for the run. */
};

/* Records the host's hardware and software, and `labels`, each of which is KEY=VALUE. */
void inventory_take(struct inventory *inventory, struct recorder *recorder,
                    const struct text_list *labels);
/* Records the run's settings beside those, if they have changed. */
void inventory_update(struct inventory *inventory, struct recorder *recorder,
                      const struct settings *settings);
void inventory_free(struct inventory *inventory);
