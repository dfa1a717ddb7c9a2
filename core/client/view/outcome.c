#include "core/client/view/outcome.h"

#include "core/base/encoding/datum.h"
#include "core/base/text.h"
#include "core/client/named_values.h"
#include "core/client/view/event.h"
#include "core/client/view/grid.h"
#include "core/model/run.h"

#include <inttypes.h>
#include <sys/param.h>

enum { EVENT_LIMIT = 5, CROWDED_RECORD_LIMIT = 3, COUNTER_LIMIT = 20, COUNTER_NAME_BYTES = 60 };

static void append_tally(struct buffer *out, uint64_t count, const char *fate) {
    if (count) buffer_format(out, ", %s %s", text_count(count).text, fate);
}

static void append_labelled(struct buffer *out, const char *label, const char *text) {
    if (!*text) return;
    buffer_format(out, "%s: ", label);
    text_append_printable(out, slice_of_text(text), false);
    buffer_append_byte(out, '\n');
}

/* As in "done: 9,997 records by v1, 3 by v2, 12 filtered". */
static void append_work(struct buffer *out, const char *label, const struct scene *scene,
                        const struct phase_status *phase) {
    const char *unit = phase->unit;
    buffer_format(out, "%s: ", label);
    if (scene->status.version == 1 || phase->versions.count == 0) {
        buffer_append_text(out, text_counted(phase->done, unit).text);
    } else {
        LIST_EACH (share, &phase->versions) {
            bool is_first = share == phase->versions.items;
            struct short_text amount =
                is_first ? text_counted(share->done, unit) : text_count(share->done);
            buffer_format(out, "%s%s by v%" PRIu32, is_first ? "" : ", ", amount.text,
                          share->version);
        }
    }
    append_tally(out, phase->filtered, "filtered");
    append_tally(out, phase->skipped, "skipped");
    buffer_append_byte(out, '\n');
}

/* A phase after the first gets a line if it dropped something, or if it did not simply carry on
 * under the version that the one before it ended with. */
static bool is_worth_a_line(const struct phase_status *phase) {
    const struct version_share_list *now = &phase->versions, *before = &phase[-1].versions;
    if (phase->skipped || now->count > 1) return true;
    return now->count == 1 && before->count > 0 &&
           now->items[0].version != before->items[before->count - 1].version;
}

void outcome_append_counters(struct buffer *out, const struct run_status *status, size_t limit) {
    struct grid grid = {.indent = 2, .aligns_right = {false, true}};
    struct named_value_list counters = named_values_of(status->counters, &grid.arena);
    for (size_t index = 0; index < MIN(counters.count, limit); index++) {
        int64_t total = datum_of(counters.items[index].value.bytes).integer;
        grid_add_row(&grid);
        grid_add_excerpt(&grid, slice_of_text(counters.items[index].name), COUNTER_NAME_BYTES);
        grid_add(&grid, "%s%s", total < 0 ? "-" : "",
                 text_count(total < 0 ? -(uint64_t)total : (uint64_t)total).text);
    }
    if (counters.count) buffer_append_text(out, "counters:\n");
    grid_finish(&grid, out);
    if (counters.count <= limit) return;
    buffer_format(out, "  and %s more, which 'darn status' lists\n",
                  text_count(counters.count - limit).text);
}

static void append_summary(struct buffer *out, const struct scene *scene, const char *run_option) {
    const struct run_status *status = &scene->status;
    const struct phase_status *first = status->phases.items;
    /* A phase without tasks is not listed, and an empty input gives map none. */
    bool has_map = status->phases.count && first->number == FIRST_PHASE;
    append_work(out, status->state, scene,
                has_map ? first : &(struct phase_status){.unit = "record"});
    LIST_EACH (phase, &status->phases) {
        if (phase != first && is_worth_a_line(phase)) append_work(out, phase->name, scene, phase);
    }
    if (status->sample) {
        buffer_format(out, "only a sample: the first %s of each input\n",
                      text_counted(status->sample, "record").text);
    }
    append_labelled(out, "result", status->output);
    if (status->guarded_formulas) {
        buffer_format(out,
                      "put an apostrophe before %s that a spreadsheet would run; "
                      "output = {keep_formulas = true} leaves it out\n",
                      text_counted(status->guarded_formulas, "cell").text);
    }
    append_labelled(out, "rejects", status->rejects);
    outcome_append_counters(out, status, COUNTER_LIMIT);
    if (status->printed_bytes == 0) return;
    buffer_format(out, "the job printed %s of log; 'darn logs%s' shows it\n",
                  text_bytes(status->printed_bytes).text, run_option);
}

static bool is_told_by_an_event(const struct scene *scene, const char *failure) {
    LIST_EACH (event, &scene->events) {
        if (slice_equal(event->message, slice_of_text(failure))) return true;
    }
    return false;
}

static void append_standstill(struct buffer *out, const struct scene *scene) {
    const struct phase_status *phase = scene_current_phase(&scene->status);
    scene_append_state(out, &scene->status);
    if (phase && phase_kind(phase->number) != PHASE_FINISH) {
        const char *unit = phase->unit;
        buffer_format(out, ": %s done", text_counted(phase->done, unit).text);
        append_tally(out, phase->filtered, "filtered");
        append_tally(out, phase->skipped, "skipped");
        append_tally(out, phase->parked, "parked");
        append_tally(out, phase->parked_tasks,
                     phase->parked_tasks == 1 ? "task parked" : "tasks parked");
    }
    buffer_append_byte(out, '\n');
    if (phase && phase_kind(phase->number) == PHASE_LOAD && phase->parked > 0) {
        buffer_append_text(out, "the table stays as it was until no row is parked\n");
    }
    if (scene->status.in_outage && state_is(&scene->status, STATE_HELD)) {
        const char *reason = scene->status.hold_reason;
        if (!reason || !*reason)
            reason = "calls to an outside service keep failing, so the rest waits";
        text_append_printable(out, slice_of_text(reason), true);
        buffer_append_byte(out, '\n');
    }
    const char *failure = scene->status.failure;
    if (!*failure || is_told_by_an_event(scene, failure)) return;
    text_append_printable(out, slice_of_text(failure), true);
    buffer_append_byte(out, '\n');
}

static void append_events(struct buffer *out, const struct scene *scene, const char *run_option) {
    size_t count = scene->events.count;
    if (count) buffer_append_byte(out, '\n');
    for (size_t index = 0; index < MIN(count, EVENT_LIMIT); index++) {
        event_append_brief(out, &scene->events.items[index],
                           count == 1 ? SCENE_RECORD_LIMIT : CROWDED_RECORD_LIMIT);
    }
    if (count <= EVENT_LIMIT) return;
    buffer_format(out, "and %s, which 'darn events%s' lists\n",
                  text_counted(count - EVENT_LIMIT, "more event").text, run_option);
}

struct hints {
    struct grid grid;
    const char *run_option;
};

/* Begins a row. The caller adds what the command does. */
static struct grid *add_hint(struct hints *hints, const char *command, const char *argument) {
    grid_add_row(&hints->grid);
    grid_add(&hints->grid, "darn %s%s%s%s", command, *argument ? " " : "", argument,
             hints->run_option);
    return &hints->grid;
}

static bool is_about_input(const struct event_status *event) {
    return strcmp(event->kind, halt_kind_name(HALT_INPUT)) == 0;
}

static void hint_at_patch(struct hints *hints, const struct scene *scene) {
    struct event_status total = {.kind = ""};
    LIST_EACH (event, &scene->events) {
        if (event_is_breakpoint(event)) continue;
        total.unit = event->unit;
        total.count += event->count;
        total.tasks += event->tasks;
    }
    if (!total.unit) return;
    struct buffer amount = {0};
    event_append_amount(&amount, &total);
    bool is_one = total.count + total.tasks == 1;
    grid_add(add_hint(hints, "patch", "--retry"), "ship your edit and run the %s again",
             buffer_text(&amount) + (is_one ? strlen("1 ") : 0));
    buffer_free(&amount);
}

static void hint_at_repairs(struct hints *hints, const struct scene *scene) {
    const struct event_status *in_code = NULL, *in_input = NULL, *skippable = NULL;
    bool may_pass_unchanged = scene->status.in_outage;
    LIST_EACH (event, &scene->events) {
        if (event_is_breakpoint(event)) continue;
        if (!in_input && is_about_input(event)) in_input = event;
        if (!in_code && !is_about_input(event)) in_code = event;
        if (!skippable && event->count && !event_is_in_finish(event)) skippable = event;
        may_pass_unchanged |= event->tasks || strcmp(event->kind, halt_kind_name(HALT_ERROR)) != 0;
    }
    if (in_code && in_code->stack.count > 0) {
        grid_add(add_hint(hints, "debug", in_code->id), "step through %s here",
                 in_code->count && !event_is_in_finish(in_code) ? "a failed record"
                                                                : "the failure");
    }
    if (in_code && strcmp(in_code->kind, halt_kind_name(HALT_TABLE)) == 0) {
        grid_add(add_hint(hints, "patch", "--redo"), "ship your edit and make the rows again");
    } else if (in_code) {
        hint_at_patch(hints, scene);
    }
    if (in_input) {
        /* A plain retry would give a parked record its stored copy. */
        grid_add(add_hint(hints, "retry", in_input->count ? "--partitions" : ""),
                 "read the file again, as it now is");
    } else if (may_pass_unchanged) {
        grid_add(add_hint(hints, "retry", ""), "try again with the same code");
    }
    if (!skippable) return;
    const char *those = skippable->count == 1 ? "it" : "them";
    if (scene->events.count > 1) those = "what that event has parked";
    grid_add(add_hint(hints, "skip", skippable->id), "finish without %s", those);
}

/* Speaks of one event only: a paused one if there is any. */
static void hint_at_hits(struct hints *hints, const struct scene *scene) {
    const struct event_status *chosen = NULL;
    LIST_EACH (event, &scene->events) {
        if (event_is_breakpoint(event) && (!chosen || event->paused > chosen->paused))
            chosen = event;
    }
    if (!chosen) return;
    grid_add(add_hint(hints, "debug", chosen->id), "%s",
             chosen->paused ? "look into the task that waits" : "step through a hit here");
    if (chosen->paused) grid_add(add_hint(hints, "resume", chosen->id), "let it go on");
}

void outcome_append_hints(struct buffer *out, const struct scene *scene, const char *run_option) {
    const struct run_status *status = &scene->status;
    struct hints hints = {.run_option = run_option};
    if (!state_is_final(status)) hint_at_repairs(&hints, scene);
    bool needs_repair = status->fails_on_error && hints.grid.rows.count > 0;
    hint_at_hits(&hints, scene);
    if (state_is(status, STATE_PAUSED) || state_is(status, STATE_INTERRUPTED)) {
        grid_add(add_hint(&hints, "resume", ""), "go on from here");
    } else if (state_is(status, STATE_FAILED) && !needs_repair) {
        grid_add(add_hint(&hints, "resume", ""), "go on from here, once the cause is gone");
    }
    if (hints.grid.rows.count) buffer_append_byte(out, '\n');
    grid_finish(&hints.grid, out);
}

void outcome_append(struct buffer *out, const struct scene *scene, const char *run_option) {
    if (state_is(&scene->status, STATE_DONE)) {
        append_summary(out, scene, run_option);
    } else {
        append_standstill(out, scene);
    }
    if (state_is(&scene->status, STATE_CANCELLED)) return;
    append_events(out, scene, run_option);
    outcome_append_hints(out, scene, run_option);
}
