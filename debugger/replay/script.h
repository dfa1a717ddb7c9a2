/* What the engine and its *player*, the process that runs job code, say to each other. The player
 * is forked with a script, and answers that and each order once. */
#pragma once

#include "core/model/breakpoint.h"
#include "debugger/replay/slate.h"

/* How to go on, and what to stop for. */
enum gait {
    GAIT_PROBE, /* Stays where it is. */
    /* These stop at halts and breakpoints too. */
    GAIT_STEP,
    GAIT_NEXT,
    GAIT_FINISH,
    GAIT_END_RECORD,
    GAIT_CONTINUE,
    GAIT_NEXT_RECORD, /* To the first line of the next record, or a halt. */
    GAIT_RUN_REST,
    /* These are for a script. */
    GAIT_ENTER, /* To the first line of its spot. */
    GAIT_SEEK,  /* To the first mark's halt. If that does not come, the answer is AT_SNAPSHOT. */
};

struct order {
    enum gait gait;
    struct probe probe;
    struct breakpoint_list breakpoints;
};
extern const struct schema order_schema;

struct answer {
    struct standpoint standpoint; /* Unless it is live, the player then exits. */
    struct sight sight;           /* Instead, for a probe. */
    struct slice deeds;
    uint64_t omitted_deeds;
};
extern const struct schema answer_schema;

struct script {
    const struct replay_plan *plan;
    const struct itinerary *itinerary;
    const struct version *edited; /* Runs instead of the incidents' own versions; or NULL. */
    struct slate *slate;
    bool allows_c_modules;
    bool has_lead_in; /* Each leg runs from the start of its stretch. */

    struct spot spot;
    bool begins_afresh; /* The first leg has no lead-in, since its state was lost on the way. */
    struct order order;
};

/* Sends an order or an answer. */
bool script_send(struct channel *channel, const struct schema *schema, const void *value,
                 struct error *err);
bool script_receive(struct channel *channel, const struct schema *schema, struct arena *arena,
                    void *value, struct error *err);
