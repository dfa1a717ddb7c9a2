/* Lines from the user: edited, with history and completion, on a terminal, and plain from a pipe.
 * Prompts go to standard error. One prompt may be opened while another waits for its command. */
#pragma once

#include "core/base/list.h"

struct prompt_settings {
    const char *history_name; /* Tells this prompt's history from the other's. */
    /* May be NULL. Appends the words that could replace the last `word_bytes` of `line`, which
     * ends at the cursor. A word has letters, digits and any of "_.-/". Those that do not start
     * with it are passed over. */
    void (*complete)(void *context, struct slice line, size_t word_bytes, struct arena *arena,
                     struct text_list *words);
    void *context;
};

struct prompt *prompt_open(const struct prompt_settings *settings);
void prompt_close(struct prompt *prompt);
bool prompt_is_interactive(const struct prompt *prompt);

enum prompt_outcome { PROMPT_LINE, PROMPT_INTERRUPTED /* Ctrl-C, already cleared. */, PROMPT_END };

/* The line has no line end, and lasts until the next is read. Without a terminal, Ctrl-C ends the
 * input. */
enum prompt_outcome prompt_read(struct prompt *prompt, const char *label, const char **line);
/* Adds to the history. */
void prompt_remember(struct prompt *prompt, const char *entry);
