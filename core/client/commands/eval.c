#include "core/base/encoding/json.h"
#include "core/client/ask.h"
#include "core/client/commands/commands.h"
#include "core/client/inquire.h"
#include "core/client/secrets.h"
#include "core/client/versions/redefine.h"
#include "core/client/view/sayings.h"

#include <stdio.h>

enum { CODE_LIMIT_BYTES = 16 << 20 };

static bool read_code(struct session *session, const char *operand, struct slice *code) {
    *code = slice_of_text(operand);
    if (strcmp(operand, "-") != 0) return true;
    struct buffer text = {0};
    char *room = buffer_reserve(&text, CODE_LIMIT_BYTES + 1);
    text.size = fread(room, 1, CODE_LIMIT_BYTES + 1, stdin);
    *code = arena_copy(&session->arena, buffer_slice(&text));
    buffer_free(&text);
    if (ferror(stdin)) return error_set_errno(&session->err, "cannot read standard input");
    return code->size <= CODE_LIMIT_BYTES ||
           error_set(&session->err,
                     "the code is longer than %d MB; have it read its data from a file",
                     CODE_LIMIT_BYTES >> 20);
}

/* One node's evaluation, as --json has it. */
struct node_report {
    const char *node;
    bool failed;
    struct slice printed, text, error;
    struct packed values;
    struct text_list notes;
};

DEFINE_SCHEMA(node_report, FIELD(node_report, node), FIELD(node_report, failed),
              FIELD(node_report, values), FIELD(node_report, text), FIELD(node_report, error),
              FIELD(node_report, printed), FIELD_LIST(node_report, notes));

static void append_json(struct buffer *out, const struct evaluation_list *evaluations) {
    buffer_append_byte(out, '[');
    LIST_EACH (each, evaluations) {
        struct node_report report = {each->node, each->failed, each->printed,
                                     .values = each->values, .notes = each->notes};
        if (each->failed) {
            report.error = each->text;
        } else if (each->text.size > 0) {
            report.text = slice_at_most(each->text, each->text.size - 1);
        }
        if (each != evaluations->items) buffer_append_byte(out, ',');
        json_append_struct(out, &node_report_schema, &report);
    }
    buffer_append_text(out, "]\n");
}

/* What the node printed, and then its values. */
static struct slice output_of(const struct evaluation *evaluation, struct arena *arena) {
    struct buffer text = {0};
    buffer_append_slice(&text, evaluation->printed);
    if (text.size > 0 && text.data[text.size - 1] != '\n') buffer_append_byte(&text, '\n');
    if (!evaluation->failed) buffer_append_slice(&text, evaluation->text);
    struct slice output = arena_copy(arena, buffer_slice(&text));
    buffer_free(&text);
    return output;
}

static void show_notes(struct session *session, const struct evaluation_list *evaluations) {
    struct saying_list notes = {0};
    LIST_EACH (each, evaluations) {
        LIST_EACH (note, &each->notes) {
            struct slice text = slice_of_text(arena_format(&session->arena, "note: %s", *note));
            LIST_PUSH_IN(&session->arena, &notes, (struct saying){each->node, text});
        }
    }
    sayings_append(&session->report, &notes, false);
    session_show(session);
}

static bool report(struct session *session, const struct inquiry *inquiry) {
    if (session->wants_json) {
        append_json(&session->report, &inquiry->evaluations);
        return session_print(session);
    }
    struct arena *arena = &session->arena;
    struct saying_list outputs = {0}, failures = {0};
    LIST_EACH (each, &inquiry->evaluations) {
        LIST_PUSH_IN(arena, &outputs, (struct saying){each->node, output_of(each, arena)});
        if (each->failed) LIST_PUSH_IN(arena, &failures, (struct saying){each->node, each->text});
    }
    sayings_append(&session->report, &outputs, inquiry_names_nodes(inquiry));
    if (!session_print(session)) return false;
    sayings_append(&session->report, &failures, inquiry_names_nodes(inquiry));
    session_show(session);
    show_notes(session, &inquiry->evaluations);
    return true;
}

static bool has_failure(const struct evaluation_list *evaluations) {
    LIST_EACH (each, evaluations) {
        if (each->failed) return true;
    }
    return false;
}

static bool are_equal(const struct text_list *one, const struct text_list *other) {
    for (size_t index = 0; index < one->count && index < other->count; index++) {
        if (strcmp(one->items[index], other->items[index]) != 0) return false;
    }
    return one->count == other->count;
}

/* A run has one set of parameters, so the nodes that assign to them must agree. */
static bool ship_params(struct session *session, const struct evaluation_list *evaluations,
                        enum finished_work finished) {
    const struct evaluation *first = NULL;
    LIST_EACH (each, evaluations) {
        if (each->overrides.count == 0) continue;
        first = first ?: each;
        if (are_equal(&first->overrides, &each->overrides)) continue;
        return error_set(&session->err,
                         "%s and %s give darn.params different values; assign on one node",
                         first->node, each->node);
    }
    if (!first) return true;
    if (!has_failure(evaluations)) return redefine_params(session, &first->overrides, finished);
    session_remark(session, "note: darn.params is unchanged, as the code failed");
    return true;
}

static enum exit_status evaluate(struct session *session, const char *nodes, struct slice code,
                                 enum finished_work finished) {
    struct inquiry inquiry = {.nodes = nodes, .code = code, .relays_printed = !session->wants_json};
    if (!inquire(session, &inquiry) || !report(session, &inquiry)) return session_complain(session);
    if (inquiry.was_interrupted && has_failure(&inquiry.evaluations)) return EXIT_INTERRUPTED;
    if (!ship_params(session, &inquiry.evaluations, finished)) return session_complain(session);
    return has_failure(&inquiry.evaluations) ? EXIT_FAILED : EXIT_DONE;
}

/* No node has evaluated a redefinition, so the master, which has the version, answers for it. */
static bool append_redefinition_json(struct session *session) {
    struct arena *arena = &session->arena;
    struct version version;
    if (!ask_version(session, 0, &version)) return false;
    struct evaluation evaluation = {.node = "master"};
    LIST_PUSH_IN(arena, &evaluation.notes,
                 arena_format(arena, "the run is at v%u: %s", version.number, version.note));
    append_json(&session->report, &(struct evaluation_list){&evaluation, 1, 1});
    return true;
}

enum exit_status command_eval(struct session *session, const struct arguments *arguments) {
    enum finished_work finished;
    struct slice code;
    bool is_redefinition;
    if (!revision_read_choice(arguments, &finished, &session->err) ||
        !read_code(session, arguments->operands.items[0], &code) ||
        !secrets_offer_named_in(session, code) ||
        !redefine_recognise(session, code, &is_redefinition)) {
        return session_complain(session);
    }
    if (!is_redefinition) {
        return evaluate(session, arguments_text(arguments, OPTION_ON) ?: "master", code, finished);
    }
    if (!redefine_functions(session, code, finished) ||
        (session->wants_json && !append_redefinition_json(session))) {
        return session_complain(session);
    }
    return session_conclude(session);
}
