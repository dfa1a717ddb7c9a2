#include "core/base/encoding/json.h"
#include "core/base/memory.h"
#include "core/base/quantity.h"
#include "core/base/text.h"
#include "core/client/ask.h"
#include "core/client/breakpoint.h"
#include "core/client/commands/commands.h"
#include "core/client/view/grid.h"

#include <ctype.h>
#include <inttypes.h>

static void add_expression(struct buffer *out, const char *option, const char *expression) {
    if (*expression) buffer_format(out, "%s%s %s", out->size ? ", " : "", option, expression);
}

static void add_row(struct grid *grid, const struct breakpoint *breakpoint) {
    grid_add_row(grid);
    grid_add(grid, "B%" PRIu32, breakpoint->id);
    grid_add(grid, "%s:%" PRIu32, breakpoint->file, breakpoint->line);
    if (breakpoint_is_retired(breakpoint)) {
        grid_add(grid, "retired after %s", text_counted(breakpoint->hits, "hit").text);
    } else if (breakpoint->hit_limit > 0) {
        grid_add(grid, "%s of %s", text_count(breakpoint->hits).text,
                 text_counted(breakpoint->hit_limit, "hit").text);
    } else {
        grid_add(grid, "%s", text_counted(breakpoint->hits, "hit").text);
    }
    struct buffer manner = {0};
    if (breakpoint->is_in_code) buffer_append_text(&manner, "darn.breakpoint()");
    if (breakpoint->pauses) buffer_append_text(&manner, "pauses");
    add_expression(&manner, "logs", breakpoint->log);
    add_expression(&manner, "if", breakpoint->condition);
    add_expression(&manner, "in a record for which", breakpoint->record_condition);
    if (manner.size > 0) grid_add(grid, "%s", buffer_text(&manner));
    buffer_free(&manner);
}

/* Reports the one with this id, or all for 0. */
static bool report(struct session *session, uint64_t id) {
    struct breakpoints_reply reply;
    if (!ask(session, MESSAGE_GET_BREAKS, NULL, MESSAGE_BREAKS, &session->arena, &reply)) {
        return false;
    }
    struct breakpoint_list shown = {0};
    LIST_EACH (breakpoint, &reply.breakpoints) {
        if (!id || breakpoint->id == id) LIST_PUSH_IN(&session->arena, &shown, *breakpoint);
    }
    if (session->wants_json) {
        json_append_structs(&session->report, &breakpoint_schema, shown.items, shown.count);
        buffer_append_byte(&session->report, '\n');
        return true;
    }
    struct grid grid = {0};
    LIST_EACH (breakpoint, &shown) add_row(&grid, breakpoint);
    grid_finish(&grid, &session->report);
    if (shown.count == 0)
        session_remark(session, "no breakpoints; 'darn break FILE:LINE' sets one");
    return true;
}

static bool read_id(const char *text, uint64_t *id) {
    return quantity_read_count(text + (toupper((unsigned char)*text) == 'B'), id) && *id > 0 &&
           *id <= UINT32_MAX;
}

static bool remove_one_or_all(struct session *session, const char *text) {
    uint64_t id = 0;
    if (strcmp(text, "all") != 0 && !read_id(text, &id)) {
        return error_set(&session->err, "--delete takes an id, as in B1, or all; not '%s'", text);
    }
    return ask_to(session, MESSAGE_CLEAR_BREAK, &(struct clear_request){(uint32_t)id}) &&
           (!session->wants_json || report(session, 0));
}

static bool set(struct session *session, const struct arguments *arguments) {
    struct error *err = &session->err;
    struct breakpoint breakpoint = breakpoint_plain();
    uint64_t hit_limit = breakpoint.hit_limit;
    if (!arguments_exclude(arguments, OPTION_LOG, OPTION_PAUSE, err) ||
        !arguments_count(arguments, OPTION_HITS, 0, UINT32_MAX, &hit_limit, err)) {
        return false;
    }
    breakpoint.hit_limit = (uint32_t)hit_limit;
    breakpoint.condition = arguments_text(arguments, OPTION_IF) ?: "";
    breakpoint.record_condition = arguments_text(arguments, OPTION_RECORD_IF) ?: "";
    breakpoint.log = arguments_text(arguments, OPTION_LOG) ?: "";
    breakpoint.pauses = arguments_has(arguments, OPTION_PAUSE);
    struct version version;
    struct notice name;
    uint64_t id;
    return ask_version(session, 0, &version) &&
           breakpoint_place(&breakpoint, arguments->operands.items[0], &version, err) &&
           ask_quietly_to(session, MESSAGE_SET_BREAK, &breakpoint, &name) &&
           read_id(name.text, &id) && report(session, id);
}

static bool check_no_manner(const struct arguments *arguments, struct error *err) {
    static const enum option MANNERS[] = {OPTION_IF, OPTION_RECORD_IF, OPTION_HITS, OPTION_PAUSE,
                                          OPTION_LOG};
    for (size_t i = 0; i < COUNT_OF(MANNERS); i++) {
        if (!arguments_has(arguments, MANNERS[i])) continue;
        const char *name = OPTION_FORMS[MANNERS[i]].name;
        return error_set(err, "%s needs a place, as in: darn break FILE:LINE %s ...", name, name);
    }
    return true;
}

static bool carry_out(struct session *session, const struct arguments *arguments) {
    const char *deleted = arguments_text(arguments, OPTION_DELETE);
    if (arguments->operands.count > 0) {
        return deleted ? error_set(&session->err, "--delete takes an id, and no place")
                       : set(session, arguments);
    }
    if (!check_no_manner(arguments, &session->err)) return false;
    return deleted ? remove_one_or_all(session, deleted) : report(session, 0);
}

enum exit_status command_break(struct session *session, const struct arguments *arguments) {
    return carry_out(session, arguments) ? session_conclude(session) : session_complain(session);
}
