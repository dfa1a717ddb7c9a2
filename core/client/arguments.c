#include "core/client/arguments.h"

#include "core/base/quantity.h"
#include "core/base/shell.h"
#include "core/base/text.h"

/* An option as it was written. */
struct spelling {
    struct slice name;
    const char *value; /* NULL unless it was part of the same word. */
};

static bool is_option(const char *word) {
    return word[0] == '-' && word[1] != '\0';
}

static struct spelling spelling_of(const char *word) {
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *rest = word + length;
    return (struct spelling){{word, length}, *rest ? rest + (*rest == '=') : NULL};
}

static bool is_spelled(enum option option, struct slice name) {
    const struct option_form *form = &OPTION_FORMS[option];
    return slice_equal(name, slice_of_text(form->name)) ||
           (form->letter && slice_equal(name, slice_of_text(form->letter)));
}

static enum option find_option(const struct command *command, struct slice name) {
    const enum option *option = command->options;
    while (*option && !is_spelled(*option, name)) option++;
    return *option;
}

static const struct command *find_command(const char *name) {
    for (const struct command *command = COMMANDS; command->name; command++) {
        if (strcmp(command->name, name) == 0) return command;
    }
    return NULL;
}

const struct command *arguments_find_command(const char *name, struct error *err) {
    const struct command *found = find_command(name);
    if (found) return found;

    struct text_list names = {0};
    for (const struct command *command = COMMANDS; command->name; command++) {
        LIST_PUSH(&names, command->name);
    }
    const char *closest = text_closest(name, names.items, names.count);
    LIST_FREE(&names);
    const char *extension = strrchr(name, '.');
    if (extension && strcmp(extension, ".lua") == 0) {
        struct arena arena = {0};
        error_format(err, "unknown command '%s'; did you mean 'darn run %s'?", name,
                     shell_path(name, &arena));
        arena_free(&arena);
    } else if (closest) {
        error_format(err, "unknown command '%s'; did you mean '%s'?", name, closest);
    } else {
        error_format(err, "unknown command '%s'; 'darn help' lists the commands", name);
    }
    return NULL;
}

static bool may_take_next_word(const char *word) {
    struct spelling spelling = spelling_of(word);
    for (enum option option = OPTION_NONE + 1; option < OPTION_COUNT; option++) {
        if (is_spelled(option, spelling.name) && OPTION_FORMS[option].value) return !spelling.value;
    }
    return false;
}

/* The index of the word that stands where a command should, or the count if there is none. */
static size_t locate_command(const struct text_list *words) {
    for (size_t index = 0; index < words->count; index++) {
        const char *word = words->items[index];
        if (is_option(word)) continue;
        if (index == 0 || find_command(word)) return index;
        if (!may_take_next_word(words->items[index - 1])) return index;
    }
    return words->count;
}

static bool refuse_option(const struct command *command, struct slice name, struct arena *arena,
                          struct error *err) {
    const char *written = arena_copy(arena, name).data;
    const char *names[OPTION_COUNT];
    size_t count = 0;
    for (const enum option *option = command->options; *option; option++) {
        names[count++] = OPTION_FORMS[*option].name + strlen("--");
    }
    const char *closest = written[1] == '-' ? text_closest(written + 2, names, count) : NULL;
    if (closest) {
        return error_set(err, "%s has no option %s; did you mean --%s?", command->name, written,
                         closest);
    }
    return error_set(err, "%s has no option %s; 'darn help %s' lists its options", command->name,
                     written, command->name);
}

/* Takes the option at `*index`, and moves on to its value if that is the next word. */
static bool take_option(const struct text_list *words, size_t *index, struct arena *arena,
                        struct arguments *arguments, struct error *err) {
    struct spelling spelling = spelling_of(words->items[*index]);
    enum option option = find_option(arguments->command, spelling.name);
    if (!option) return refuse_option(arguments->command, spelling.name, arena, err);

    const struct option_form *form = &OPTION_FORMS[option];
    if (spelling.value && !form->value) return error_set(err, "%s takes no value", form->name);
    if (!spelling.value && form->value) {
        if (++*index == words->count || strncmp(words->items[*index], "--", 2) == 0) {
            return error_set(err, "%s needs a value: %s %s", form->name, form->name, form->value);
        }
        spelling.value = words->items[*index];
    }
    LIST_PUSH_IN(arena, &arguments->values[option], spelling.value ? spelling.value : "");
    return true;
}

static bool check_operands(const struct arguments *arguments, struct error *err) {
    const struct command *command = arguments->command;
    const struct text_list *operands = &arguments->operands;
    if (operands->count < command->least_operands) {
        return error_set(err, "%s needs more: darn %s %s; 'darn help %s' explains", command->name,
                         command->name, command->operands, command->name);
    }
    if (operands->count <= command->most_operands) return true;

    const char *extra = operands->items[command->most_operands];
    uint64_t id;
    if (find_option(command, slice_of_text("--run")) && quantity_read_count(extra, &id)) {
        return error_set(err, "%s does not take '%s'; did you mean --run %s?", command->name, extra,
                         extra);
    }
    return error_set(err, "%s does not take '%s'; 'darn help %s' explains", command->name, extra,
                     command->name);
}

bool arguments_parse(const struct text_list *words, struct arena *arena,
                     struct arguments *arguments, struct error *err) {
    *arguments = (struct arguments){0};
    size_t command_index = locate_command(words);
    if (command_index == words->count) return true;
    arguments->command = arguments_find_command(words->items[command_index], err);
    if (!arguments->command) return false;

    struct text_list rest = {0};
    for (size_t index = 0; index < words->count; index++) {
        if (index != command_index) LIST_PUSH_IN(arena, &rest, words->items[index]);
    }
    bool options_ended = false;
    for (size_t index = 0; index < rest.count; index++) {
        const char *word = rest.items[index];
        if (options_ended || !is_option(word)) {
            LIST_PUSH_IN(arena, &arguments->operands, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!take_option(&rest, &index, arena, arguments, err)) {
            return false;
        }
    }
    return arguments_has(arguments, OPTION_HELP) || check_operands(arguments, err);
}

const char *arguments_text(const struct arguments *arguments, enum option option) {
    const struct text_list *values = &arguments->values[option];
    return values->count ? values->items[values->count - 1] : NULL;
}

bool arguments_count(const struct arguments *arguments, enum option option, uint64_t least,
                     uint64_t most, uint64_t *count, struct error *err) {
    const char *text = arguments_text(arguments, option), *name = OPTION_FORMS[option].name;
    if (!text || (quantity_read_count(text, count) && *count >= least && *count <= most))
        return true;
    if (least == 0 && most == UINT64_MAX) {
        return error_set(err, "%s must be a whole number, not '%s'", name, text);
    }
    return error_set(err, "%s must be a whole number from %s to %s, not '%s'", name,
                     text_count(least).text, text_count(most).text, text);
}

bool arguments_size(const struct arguments *arguments, enum option option, uint64_t least,
                    uint64_t *size, struct error *err) {
    const char *text = arguments_text(arguments, option), *name = OPTION_FORMS[option].name;
    if (!text) return true;
    if (!quantity_read_size(text, size)) {
        return error_set(err, "%s must be a size such as 64M or 2G, not '%s'", name, text);
    }
    if (*size >= least) return true;
    return error_set(err, "%s must be at least %s, and '%s' is %s", name, text_bytes(least).text,
                     text, text_bytes(*size).text);
}

bool arguments_seconds(const struct arguments *arguments, enum option option,
                       uint64_t *milliseconds, struct error *err) {
    const char *text = arguments_text(arguments, option);
    if (!text || quantity_read_seconds(text, milliseconds)) return true;
    return error_set(err, "%s must be a number of seconds such as 30 or 0.5, not '%s'",
                     OPTION_FORMS[option].name, text);
}

bool arguments_event(const struct arguments *arguments, uint32_t *event, struct error *err) {
    *event = 0;
    if (arguments->operands.count == 0) return true;
    const char *text = arguments->operands.items[0];
    if (quantity_read_event(text, event)) return true;
    return error_set(err, "'%s' is not an event such as E1; 'darn events' lists them", text);
}

bool arguments_exclude(const struct arguments *arguments, enum option one, enum option other,
                       struct error *err) {
    if (!arguments_has(arguments, one) || !arguments_has(arguments, other)) return true;
    return error_set(err, "%s and %s do not go together; give one of them", OPTION_FORMS[one].name,
                     OPTION_FORMS[other].name);
}

bool arguments_check_advertised(const char *host, struct error *err) {
    if (!host) return true;
    const char *colon = strchr(host, ':');
    bool has_port = colon && colon == strrchr(host, ':');
    return (*host && !has_port && !strpbrk(host, "[]/")) ||
           error_set(err, "--advertise takes a host alone, without a port or brackets, not '%s'",
                     host);
}
