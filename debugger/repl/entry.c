#include "debugger/repl/entry.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "debugger/patch/syntax.h"

#include <ctype.h>
#include <histedit.h>

#define SPACES " \t\r\n"

const struct own_command OWN_COMMANDS[] = {
    {"on", "[NODES]", "choose where Lua and !COMMAND run: master, all, workers, or w1,w2"},
    {"keep", "", "try a refused change again, keeping finished work"},
    {"redo", "", "try a refused change again, redoing finished work"},
    {"quit", "", "leave, as does Ctrl-D"},
    {"exit", "", NULL},
    {0},
};

static const char *after_spaces(const char *text) {
    return text + strspn(text, SPACES);
}

bool own_command_exists(struct slice name) {
    for (const struct own_command *command = OWN_COMMANDS; command->name; command++) {
        if (slice_equal(name, slice_of_text(command->name))) return true;
    }
    return false;
}

static bool is_command_name(struct slice word) {
    for (const struct command *command = COMMANDS; command->name; command++) {
        if (!command->is_service && slice_equal(word, slice_of_text(command->name))) return true;
    }
    return own_command_exists(word);
}

/* To Lua, `pach --retry` is a global and a comment, and its answer, nil, would explain nothing. */
static bool is_misspelt_command(struct slice word, const char *rest) {
    if (strncmp(rest, "--", 2) != 0 || !isalpha((unsigned char)rest[2])) return false;
    struct arena arena = {0};
    struct text_list names = {0};
    for (const struct command *command = COMMANDS; command->name; command++) {
        LIST_PUSH_IN(&arena, &names, command->name);
    }
    bool is_close = text_closest(arena_copy(&arena, word).data, names.items, names.count) != NULL;
    arena_free(&arena);
    return is_close;
}

struct slice entry_first_word(const char *text, const char **rest) {
    struct slice word = {after_spaces(text), 0};
    word.size = strcspn(word.data, SPACES);
    *rest = after_spaces(word.data + word.size);
    return word;
}

/* An option or a path may begin as these operators do, but neither is one followed by a space. */
bool entry_continues_lua(const char *rest) {
    size_t operator_bytes = strspn(rest, "-/.~");
    if (operator_bytes > 0) return rest[operator_bytes] == ' ' || rest[operator_bytes] == '=';
    return *rest && strchr("=(,[{+*%^<>&|", *rest);
}

enum entry_kind entry_classify(const char *entry, const char **body) {
    *body = after_spaces(entry);
    if (!**body) return ENTRY_BLANK;
    if (**body == '!') {
        *body = after_spaces(*body + 1);
        return ENTRY_SHELL;
    }
    const char *rest;
    struct slice word = entry_first_word(*body, &rest);
    bool starts_argument = isalpha((unsigned char)*rest) || *rest == '-';
    if (slice_equal(word, slice_of_text("darn")) && starts_argument) {
        *body = rest;
        return ENTRY_COMMAND;
    }
    if (is_misspelt_command(word, rest)) return ENTRY_COMMAND;
    return is_command_name(word) && !entry_continues_lua(rest) ? ENTRY_COMMAND : ENTRY_LUA;
}

bool entry_is_unfinished(const char *entry) {
    const char *body;
    enum entry_kind kind = entry_classify(entry, &body);
    if (kind != ENTRY_COMMAND) return kind == ENTRY_LUA && syntax_is_unfinished(body);
    struct arena arena = {0};
    bool is_whole = entry_split(body, &arena, &(struct text_list){0});
    arena_free(&arena);
    return !is_whole;
}

bool entry_split(const char *body, struct arena *arena, struct text_list *words) {
    Tokenizer *tokenizer = tok_init(NULL);
    if (!tokenizer) memory_exhausted(0);
    int count;
    const char **found;
    /* The line end lets it see a last backslash as asking for another line. */
    bool is_whole = tok_str(tokenizer, arena_format(arena, "%s\n", body), &count, &found) == 0;
    for (int index = 0; is_whole && index < count; index++) {
        LIST_PUSH_IN(arena, words, arena_copy_text(arena, found[index]));
    }
    tok_end(tokenizer);
    return is_whole;
}
