#include "debugger/repl/completion.h"

#include "core/base/encoding/pack.h"
#include "core/client/arguments.h"
#include "core/client/ask.h"
#include "core/client/inquire.h"
#include "debugger/query/ready.h"
#include "debugger/repl/entry.h"

#include <ctype.h>
#include <glob.h>

struct search {
    struct session *session;
    const char *word;
    struct arena *arena;
    struct text_list *words;
};

static void offer(const struct search *search, const char *start, const char *end) {
    LIST_PUSH_IN(search->arena, search->words, arena_format(search->arena, "%s%s", start, end));
}

static void offer_commands(const struct search *search) {
    for (const struct command *command = COMMANDS; command->name; command++) {
        if (!command->is_service) offer(search, command->name, " ");
    }
    for (const struct own_command *command = OWN_COMMANDS; command->name; command++) {
        offer(search, command->name, " ");
    }
}

static void offer_files(const struct search *search) {
    glob_t found;
    if (glob(arena_format(search->arena, "%s*", search->word), GLOB_MARK, NULL, &found) != 0)
        return;
    for (size_t index = 0; index < found.gl_pathc; index++) {
        offer(search, found.gl_pathv[index], "");
    }
    globfree(&found);
}

static void offer_nodes(const struct search *search) {
    offer(search, "all", "");
    offer(search, "master", "");
    offer(search, "workers", "");
    struct run run;
    if (!ask_run(search->session, &run)) return;
    struct run_status status;
    if (run.crew != CREW_LOCAL) {
        if (!ask_status(search->session, &status)) return;
        LIST_EACH (worker, &status.workers) offer(search, worker->name, "");
        return;
    }
    for (uint32_t number = 1; number <= run.settings.workers; number++) {
        offer(search, arena_format(search->arena, "w%u", number), "");
    }
}

static void offer_events(const struct search *search) {
    struct event_status_list events;
    if (!ask_events(search->session, &(struct events_request){0}, search->arena, &events)) return;
    LIST_EACH (event, &events) offer(search, event->id, "");
}

static void offer_operands(const struct search *search, const struct command *command) {
    const char *operands = command->operands ?: "";
    if (*search->word == '-') {
        for (const enum option *option = command->options; *option; option++) {
            offer(search, OPTION_FORMS[*option].name, " ");
        }
    } else if (strstr(operands, "EVENT")) {
        offer_events(search);
    } else if (strstr(operands, "COMMAND")) {
        offer_commands(search);
    } else if (strstr(operands, "QUERY")) {
        LIST_EACH (ready, ready_list()) offer(search, ready->name, " ");
        offer_files(search);
    } else if (strstr(operands, "JOB") || strstr(operands, "FILE")) {
        offer_files(search);
    }
}

/* `before` is the command up to the word. */
static void offer_arguments(const struct search *search, const char *before) {
    struct text_list typed = {0};
    if (!entry_split(before, search->arena, &typed)) return;
    if (typed.count == 0) {
        offer_commands(search);
    } else if (strcmp(typed.items[0], "on") == 0 ||
               strcmp(typed.items[typed.count - 1], "--on") == 0) {
        offer_nodes(search);
    } else {
        const struct command *command = arguments_find_command(typed.items[0], &(struct error){0});
        if (command) offer_operands(search, command);
    }
}

/* `values` holds one list of names. Each is offered after the first `kept_bytes` of the word. */
static void offer_names(const struct search *search, struct packed values, size_t kept_bytes) {
    struct pack_reader reader = {0};
    msgpack_object all;
    if (pack_read(&reader, values.bytes, &all) && all.type == MSGPACK_OBJECT_ARRAY &&
        all.via.array.size == 1 && all.via.array.ptr->type == MSGPACK_OBJECT_ARRAY) {
        const char *kept = arena_copy(search->arena, (struct slice){search->word, kept_bytes}).data;
        msgpack_object_array names = all.via.array.ptr->via.array;
        for (size_t index = 0; index < names.size; index++) {
            if (names.ptr[index].type != MSGPACK_OBJECT_STR) continue;
            offer(search, kept, arena_copy(search->arena, pack_string_of(&names.ptr[index])).data);
        }
    }
    pack_reader_free(&reader);
}

/* The dotted name that the word ends in. */
static const char *last_path(const char *word) {
    const char *path = word + strlen(word);
    while (path > word && (isalnum((unsigned char)path[-1]) || strchr("_.", path[-1]))) path--;
    for (const char *dots; (dots = strstr(path, ".."));) path = dots + 2;
    return path;
}

static void offer_lua_names(const struct search *search, const char *nodes) {
    const char *path = last_path(search->word), *dot = strrchr(path, '.');
    const char *argument =
        dot ? arena_format(search->arena, "'%.*s'", (int)(dot - path), path) : "";
    const char *code = arena_format(search->arena, "_G.require('darn').names(%s)", argument);
    /* One node speaks for all, so that Tab starts no crowd of workers. */
    struct inquiry inquiry = {.nodes = nodes, .code = slice_of_text(code)};
    if (inquiry_names_nodes(&inquiry)) inquiry.nodes = "w1";
    if (!inquire(search->session, &inquiry)) return;
    size_t kept_bytes = (size_t)((dot ? dot + 1 : path) - search->word);
    offer_names(search, inquiry.evaluations.items[0].values, kept_bytes);
}

void completion_gather(struct session *session, const char *nodes, struct slice line,
                       size_t word_bytes, struct arena *arena, struct text_list *words) {
    const char *text = arena_copy(arena, line).data;
    struct search search = {session, text + line.size - word_bytes, arena, words};
    const char *body;
    enum entry_kind kind = entry_classify(text, &body);
    if (kind == ENTRY_SHELL) {
        offer_files(&search);
    } else if (kind == ENTRY_COMMAND && body <= search.word) {
        offer_arguments(&search,
                        arena_copy(arena, (struct slice){body, (size_t)(search.word - body)}).data);
    } else {
        if (body == search.word || strcmp(body, "darn ") == 0) offer_commands(&search);
        if (strcmp(body, "darn ") != 0) offer_lua_names(&search, nodes);
    }
    session_end_command(session);
}
