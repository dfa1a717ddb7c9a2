#include "debugger/repl/prompt.h"

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/client/console.h"
#include "core/client/home.h"
#include "debugger/repl/choices.h"

#include <ctype.h>
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <unistd.h>

enum { HISTORY_ENTRIES = 1000 };

struct prompt {
    struct prompt_settings settings;
    struct buffer line;

    /* The rest is for a terminal. */
    EditLine *editor;
    History *history;
    /* In force only inside libedit, since job code that this process loads must see "C". */
    locale_t utf8;
    const char *label;
    bool was_interrupted;
};

static struct prompt *prompt_of(EditLine *editor) {
    void *prompt;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return prompt;
}

static const char *give_label(EditLine *editor) {
    return prompt_of(editor)->label;
}

static unsigned char abandon_line(EditLine *editor, int key) {
    (void)key;
    prompt_of(editor)->was_interrupted = true;
    return CC_EOF;
}

static size_t last_word_bytes(struct slice line) {
    size_t start = line.size;
    for (; start > 0; start--) {
        unsigned char byte = (unsigned char)line.data[start - 1];
        if (byte < 0x80 && !isalnum(byte) && !strchr("_.-/", byte)) break;
    }
    return line.size - start;
}

static unsigned char offer(EditLine *editor, struct slice word, struct text_list *words,
                           struct arena *arena) {
    choices_narrow(words, word);
    if (words->count == 0) return CC_REFRESH_BEEP;
    struct slice shared = choices_shared_start(words);
    if (shared.size > word.size) {
        el_insertstr(editor, arena_copy(arena, slice_after(shared, word.size)).data);
    }
    if (shared.size > word.size || words->count == 1) return CC_REFRESH;

    struct buffer listing = {0};
    buffer_append_byte(&listing, '\n');
    choices_append_columns(&listing, words, console_width());
    console_show(buffer_slice(&listing));
    buffer_free(&listing);
    return CC_REDISPLAY;
}

static unsigned char complete_word(EditLine *editor, int key) {
    (void)key;
    struct prompt *prompt = prompt_of(editor);
    const LineInfo *typed = el_line(editor);
    struct arena arena = {0};
    struct slice line =
        arena_copy(&arena, (struct slice){typed->buffer, (size_t)(typed->cursor - typed->buffer)});
    size_t word_bytes = last_word_bytes(line);
    struct text_list words = {0};
    unsigned char outcome = CC_REFRESH;
    if (strspn(line.data, " ") == line.size) {
        el_insertstr(editor, "  ");
    } else if (prompt->settings.complete) {
        locale_t inner = uselocale(LC_GLOBAL_LOCALE);
        prompt->settings.complete(prompt->settings.context, line, word_bytes, &arena, &words);
        uselocale(inner);
        outcome = offer(editor, slice_after(line, line.size - word_bytes), &words, &arena);
    }
    arena_free(&arena);
    return outcome;
}

/* Loads or saves. libedit gives the file mode 0600. With no home, history is not kept. */
static void use_history_file(struct prompt *prompt, int operation) {
    struct arena arena = {0};
    const char *home;
    struct error ignored;
    if (home_open(&arena, &home, &ignored) && home) {
        const char *path =
            arena_format(&arena, "%s/%s.history", home, prompt->settings.history_name);
        history(prompt->history, &(HistEvent){0}, operation, path);
    }
    arena_free(&arena);
}

static void bind_keys(EditLine *editor) {
    el_set(editor, EL_EDITOR, "emacs");
    /* The narrow form of this call leaks its texts. */
    el_wset(editor, EL_ADDFN, L"darn-complete", L"Complete a word", complete_word);
    el_wset(editor, EL_ADDFN, L"darn-abandon", L"Abandon the line", abandon_line);
    el_set(editor, EL_BIND, "^I", "darn-complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    /* Ctrl-C is read as a key, because a signal that came just before read() would go unseen. */
    el_set(editor, EL_SETTY, "-d", "intr=", NULL);
    el_set(editor, EL_BIND, "^C", "darn-abandon", NULL);
}

static void start_editing(struct prompt *prompt) {
    prompt->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t outer = uselocale(prompt->utf8);
    prompt->history = history_init();
    prompt->editor = el_init("darn", stdin, stderr, stderr);
    if (!prompt->history || !prompt->editor) memory_exhausted(0);
    history(prompt->history, &(HistEvent){0}, H_SETSIZE, HISTORY_ENTRIES);
    history(prompt->history, &(HistEvent){0}, H_SETUNIQUE, 1);
    use_history_file(prompt, H_LOAD);

    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_PROMPT, give_label);
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    el_set(prompt->editor, EL_SIGNAL, 1);
    bind_keys(prompt->editor);
    uselocale(outer);
}

struct prompt *prompt_open(const struct prompt_settings *settings) {
    struct prompt *prompt = memory_zeroed(1, sizeof *prompt);
    prompt->settings = *settings;
    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) start_editing(prompt);
    return prompt;
}

void prompt_close(struct prompt *prompt) {
    if (!prompt) return;
    if (prompt->editor) el_end(prompt->editor);
    if (prompt->history) history_end(prompt->history);
    if (prompt->utf8) freelocale(prompt->utf8);
    buffer_free(&prompt->line);
    free(prompt);
}

bool prompt_is_interactive(const struct prompt *prompt) {
    return prompt->editor != NULL;
}

static enum prompt_outcome read_edited(struct prompt *prompt, const char *label) {
    prompt->label = label;
    prompt->was_interrupted = false;
    locale_t outer = uselocale(prompt->utf8);
    int count;
    const char *typed = el_gets(prompt->editor, &count);
    uselocale(outer);
    if (typed && count > 0 && !prompt->was_interrupted) {
        buffer_append(&prompt->line, typed, strlen(typed) - (typed[strlen(typed) - 1] == '\n'));
        return PROMPT_LINE;
    }
    bool was_interrupted = prompt->was_interrupted || interrupt_is_requested();
    console_say("%s", was_interrupted ? "^C" : "");
    interrupt_clear();
    return was_interrupted && !interrupt_is_requested() ? PROMPT_INTERRUPTED : PROMPT_END;
}

/* A byte at a time, which leaves the rest of the input to whoever reads next. */
static enum prompt_outcome read_plain(struct buffer *line) {
    while (!interrupt_is_requested()) {
        char byte;
        ssize_t got = read(STDIN_FILENO, &byte, 1);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) return line->size ? PROMPT_LINE : PROMPT_END;
        if (byte == '\n') {
            if (line->size && line->data[line->size - 1] == '\r') line->size--;
            return PROMPT_LINE;
        }
        buffer_append_byte(line, byte);
    }
    return PROMPT_END;
}

enum prompt_outcome prompt_read(struct prompt *prompt, const char *label, const char **line) {
    prompt->line.size = 0;
    /* On a terminal, Ctrl-C was meant for the command that has just ended. */
    if (prompt->editor) interrupt_clear();
    enum prompt_outcome outcome = PROMPT_END;
    if (!interrupt_is_requested()) {
        outcome = prompt->editor ? read_edited(prompt, label) : read_plain(&prompt->line);
    }
    *line = buffer_text(&prompt->line);
    return outcome;
}

void prompt_remember(struct prompt *prompt, const char *entry) {
    if (!prompt->editor || entry[strspn(entry, " \t\n")] == '\0') return;
    locale_t outer = uselocale(prompt->utf8);
    history(prompt->history, &(HistEvent){0}, H_ENTER, entry);
    use_history_file(prompt, H_SAVE);
    uselocale(outer);
}
