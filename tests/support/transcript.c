#include "tests/support/transcript.h"

#include "tests/support/darn.h"
#include "tests/support/page.h"

#include <signal.h>

struct step {
    const char *place, *command, *typed, *shown;
};

DEFINE_LIST(server_list, struct background *);

static struct arena arena;
static struct server_list servers;

static bool line_matches(struct slice shown, struct slice printed) {
    if (page_take_prefix(&shown, "...")) {
        for (size_t skipped = 0; skipped <= printed.size; skipped++) {
            if (line_matches(shown, slice_after(printed, skipped))) return true;
        }
        return false;
    }
    if (shown.size == 0 || printed.size == 0) return shown.size == printed.size;
    return *shown.data == *printed.data &&
           line_matches(slice_after(shown, 1), slice_after(printed, 1));
}

static bool lines_match(struct slice shown, struct slice printed) {
    if (shown.size == 0) return printed.size == 0;
    struct slice line = slice_take_line(&shown);
    if (!slice_equal(line, slice_of_text("..."))) {
        return printed.size > 0 && line_matches(line, slice_take_line(&printed)) &&
               lines_match(shown, printed);
    }
    while (!lines_match(shown, printed)) {
        if (printed.size == 0) return false;
        slice_take_line(&printed);
    }
    return true;
}

static bool matches(const char *shown, const char *printed) {
    return lines_match(slice_of_text(shown), slice_of_text(printed));
}

/* Each command has a shell of its own, so the variables and the folder pass through a file. */
static const char *in_readers_shell(const char *command) {
    return arena_format(&arena, ". '%s' && cd \"$PWD\" && %s", scratch_path(".shell"), command);
}

/* The page shows how its output begins, and the reader waits for that. */
static void start_server(const struct step *step, struct slice command) {
    struct background *server = shell_start(
        "exec 2>&1; %s",
        in_readers_shell(arena_format(&arena, "exec %.*s", (int)command.size, command.data)));
    LIST_PUSH_IN(&arena, &servers, server);
    const char *beginning = arena_format(&arena, "%s...\n", step->shown);
    for (struct patience patience = {0}; !matches(beginning, darn_out(server));) {
        const char *complaint = arena_format(&arena, "%s: `%s` printed\n%s", step->place,
                                             step->command, darn_out(server));
        cr_assert_not(darn_has_ended(server), "%s", complaint);
        patience_spend(&patience, complaint);
    }
}

/* Standard input is no terminal, so a held run opens no REPL. A dumb terminal gets progress in
 * lines of its own, which only a slow machine prints, and which are dropped. */
static struct ending run_on_terminal(const struct step *step) {
    const char *body =
        arena_format(&arena, "{ %s\n} <'%s'; status=$?; export -p >'%s'; exit $status",
                     step->command, scratch_write(".typed", step->typed), scratch_path(".shell"));
    scratch_write(".command", in_readers_shell(body));
    return darn_finish(
        shell_start("TERM=dumb script -qec 'sh .command' /dev/null >.printed; status=$?;"
                    "sed -E 's/\\r$//; /^[a-z0-9 ]+: [0-9]+%%, /d' .printed; exit $status"),
        ANY_STATUS);
}

static void take_step(const struct step *step) {
    size_t size = strlen(step->command);
    if (step->command[size - 1] == '&') {
        start_server(step, (struct slice){step->command, size - 1});
        return;
    }
    struct ending ending = run_on_terminal(step);
    bool shows_refusal = slice_starts_with(slice_of_text(step->shown), slice_of_text("darn: "));
    bool ended_as_shown = shows_refusal ? ending.status == EXIT_REFUSED
                                        : ending.status == EXIT_DONE || ending.status == EXIT_HELD;
    cr_expect(ended_as_shown && matches(step->shown, ending.out),
              "%s: `%s` exited with %d, and printed\n%s\nThe page shows\n%s", step->place,
              step->command, ending.status, ending.out, step->shown);
}

static void follow_block(const struct page_block *block) {
    for (struct slice rest = slice_of_text(block->text); rest.size;) {
        cr_assert(page_take_prefix(&rest, "$ "), "%s: begin with a command", block->place);
        struct step step = {block->place, arena_copy(&arena, slice_take_line(&rest)).data, "", ""};
        while (rest.size && !slice_starts_with(rest, slice_of_text("$ "))) {
            struct slice line = slice_take_line(&rest);
            const char **text = page_take_prefix(&line, "(debug) ") ? &step.typed : &step.shown;
            *text = arena_format(&arena, "%s%.*s\n", *text, (int)line.size, line.data);
        }
        take_step(&step);
    }
}

void transcript_follow(const char *path, const char *kind) {
    darn_copy("jobs samples");
    scratch_write(".shell", "");
    struct page page = page_read(&arena, path);
    size_t followed = 0;
    LIST_EACH (block, &page.blocks) {
        if (block->file) scratch_write(block->file, block->text);
        if (strcmp(block->kind, kind) != 0) continue;
        follow_block(block);
        followed++;
    }
    cr_expect(followed, "%s has no block of the kind '%s'", path, kind);
    while (servers.count) {
        struct background *server = servers.items[--servers.count];
        darn_signal(server, SIGTERM);
        darn_finish(server, ANY_STATUS);
    }
    servers = (struct server_list){0};
    arena_free(&arena);
}
