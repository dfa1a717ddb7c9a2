/* Tells of alerts as they are raised and cleared. */
#pragma once

#include "debugger/query/exchange/answer_changes.h"

struct alert_audience {
    bool is_shown;       /* On standard error. */
    const char *command; /* Of --on-alert, or NULL. */
};

/* Runs the command for one alert after another, so that it learns of them in order. */
void alerts_announce(const struct alert_audience *audience, const struct answer_changes *changes,
                     int64_t now_ms);
