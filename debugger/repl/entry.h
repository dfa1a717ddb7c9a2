/* An *entry* is what the user types at the REPL for one go: a line, or several that belong
 * together.
 */
#pragma once

#include "core/client/command.h"

enum entry_kind {
    ENTRY_BLANK,
    ENTRY_LUA,
    ENTRY_SHELL,   /* After "!". */
    ENTRY_COMMAND, /* One of darn's, or of the REPL's own. */
};

/* The REPL's own commands. */
struct own_command {
    const char *name;
    const char *operands;
    const char *summary; /* NULL for another name of the one before. */
};
extern const struct own_command OWN_COMMANDS[]; /* Ended by one without a name. */

bool own_command_exists(struct slice name);

/* `*rest` is what follows the word and its spaces. */
struct slice entry_first_word(const char *text, const char **rest);
/* Whether what follows a command's name could not be an argument, so that the name is a variable's,
 * as in `status = 1` and `n + 1`. Every prompt has this rule. */
bool entry_continues_lua(const char *rest);

/* `*body` is the entry without its indentation, and without a leading "!" or "darn". */
enum entry_kind entry_classify(const char *entry, const char **body);
/* Whether more lines are needed to end a Lua construct, or a quotation in a command. */
bool entry_is_unfinished(const char *entry);
/* Splits a command as a shell would, but expands nothing. False if it is unfinished. */
bool entry_split(const char *body, struct arena *arena, struct text_list *words);
