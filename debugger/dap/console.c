/* What is typed in the debug console: a few words of its own, darn's commands, and Lua. */
#include "core/base/memory.h"
#include "debugger/dap/adapter.h"
#include "debugger/repl/entry.h"

bool console_start(struct adapter *adapter, const char *name, const char *operand) {
    struct text_list words = {.items = (const char *[]){name, operand}, .count = operand ? 2 : 1};
    return errands_start(&adapter->errands, adapter->session, &words);
}

static bool run_darn(struct adapter *adapter, const char *line) {
    struct session *session = adapter->session;
    struct text_list words = {0};
    if (!entry_split(line, &session->arena, &words))
        return error_set(&session->err, "a quotation is not closed");
    return words.count ? errands_start(&adapter->errands, session, &words)
                       : console_start(adapter, "help", NULL);
}

/* Editors keep what they were told, so only the entry's own frame shows which thread is selected.
 */
static struct thread *selected_thread(struct adapter *adapter, const struct request *request) {
    uint32_t index;
    return frame_find(adapter, request_number(request, "frameId"), &index);
}

static bool correct(struct adapter *adapter, const struct request *request, const char *text) {
    struct thread *thread = selected_thread(adapter, request);
    if (!*text)
        return error_set(&adapter->session->err, "write the whole new record after 'correct'");
    if (!thread || !replay_correct(thread->replay, text, &adapter->session->err)) return false;
    editor_say(&adapter->editor, "corrected in the run, not in its input; 'retry' runs it");
    return true;
}

static bool allow(struct adapter *adapter, const struct request *request, const char *rest) {
    (void)rest;
    struct thread *thread = selected_thread(adapter, request);
    if (!thread) return false;
    replay_allow_c_modules(thread->replay);
    if (!replay_begin(thread->replay, &adapter->session->err)) return false;
    thread_arrive(adapter, thread);
    return true;
}

static bool help(struct adapter *adapter, const struct request *request, const char *rest);

static const struct word {
    const char *name, *usage;
    const char *command; /* Of darn's, if there is no function. */
    bool (*function)(struct adapter *adapter, const struct request *request, const char *rest);
} WORDS[] = {
    {"commit", "[--retry] [--keep|--redo]: ship the saved files, as darn patch does",
     .command = "patch"},
    {"retry", "[EVENT]: run what is parked again", .command = "retry"},
    {"skip", "EVENT: finish without its records", .command = "skip"},
    {"diff", "[VERSION]: show how the files differ from the run's", .command = "diff"},
    {"correct", "TEXT: replace the selected thread's parked record", .function = correct},
    {"allow", "lets the selected thread's replay load C modules", .function = allow},
    {"darn", "COMMAND: any other command, on this run", .command = ""},
    {"help", "shows this", .function = help},
};

static bool help(struct adapter *adapter, const struct request *request, const char *rest) {
    (void)request, (void)rest;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        editor_say(&adapter->editor, "%s %s", WORDS[i].name, WORDS[i].usage);
    }
    editor_say(&adapter->editor,
               "Anything else is Lua: in the selected frame, or else on the master.");
    return true;
}

static const struct word *find_word(const char *line, const char **rest) {
    struct slice first = entry_first_word(line, rest);
    for (const struct word *word = WORDS; word < WORDS + COUNT_OF(WORDS); word++) {
        if (!slice_equal(first, slice_of_text(word->name))) continue;
        return word->function != correct && entry_continues_lua(*rest) ? NULL : word;
    }
    return NULL;
}

static bool carry_out(struct adapter *adapter, const struct request *request,
                      const struct word *word, const char *rest) {
    if (word->function) return word->function(adapter, request, rest);
    return run_darn(adapter, arena_format(&adapter->session->arena, "%s %s", word->command, rest));
}

static bool evaluate_on_master(struct adapter *adapter, const char *code) {
    struct text_list words = {.items = (const char *[]){"eval", "--", code}, .count = 3};
    return errands_start(&adapter->errands, adapter->session, &words);
}

bool serve_evaluate(struct adapter *adapter, struct request *request) {
    const char *line = request_text(request, "expression"), *rest;
    bool is_typed = strcmp(request_text(request, "context"), "repl") == 0;
    const struct word *word = is_typed ? find_word(line, &rest) : NULL;
    /* A watch or a hover never reaches a node, where what it does would be real. */
    if (!word && (!is_typed || request_member(request, "frameId"))) {
        return variables_evaluate(adapter, request, line);
    }
    if (!(word ? carry_out(adapter, request, word, rest) : evaluate_on_master(adapter, line)))
        return false;
    editor_answer(&adapter->editor, request, "\"result\":\"\",\"variablesReference\":0");
    return true;
}
