/* Follows docs/tutorial.md. A `lua` block is written to the file that its first line names. In a
 * `console` block, "$ " starts a command, "(debug) " is typed to it, and the rest is its output. */
#include "core/base/buffer.h"
#include "tests/support/darn.h"

TestSuite(debug_tutorial, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

struct step {
    struct buffer command, typed, shown;
};

static bool take_prefix(struct slice *line, const char *prefix) {
    bool has_it = slice_starts_with(*line, slice_of_text(prefix));
    if (has_it) *line = slice_after(*line, strlen(prefix));
    return has_it;
}

static void append_line(struct buffer *out, struct slice line) {
    buffer_append_slice(out, line);
    buffer_append_byte(out, '\n');
}

/* A line of "..." in `shown` stands for any number of lines. */
static bool lines_match(struct slice shown, struct slice printed) {
    if (shown.size == 0) return printed.size == 0;
    struct slice line = slice_take_line(&shown);
    if (!slice_equal(line, slice_of_text("..."))) {
        return printed.size > 0 && slice_equal(line, slice_take_line(&printed)) &&
               lines_match(shown, printed);
    }
    while (!lines_match(shown, printed)) {
        if (printed.size == 0) return false;
        slice_take_line(&printed);
    }
    return true;
}

/* Returns how many commands it ran. */
static int take_step(struct step *step) {
    if (step->command.size == 0) return 0;
    const char *command = buffer_text(&step->command);
    scratch_write(".typed", buffer_text(&step->typed));
    const char *printed = shell("{ %s; } <.typed 2>&1 || [ $? = %d ]", command, EXIT_HELD);
    cr_assert(lines_match(buffer_slice(&step->shown), slice_of_text(printed)),
              "`%s` printed <%s>, and the tutorial shows <%s>", command, printed,
              buffer_text(&step->shown));
    step->command.size = step->typed.size = step->shown.size = 0;
    return 1;
}

static int follow_console(struct slice block) {
    struct step step = {0};
    int command_count = 0;
    while (block.size > 0) {
        struct slice line = slice_take_line(&block);
        if (take_prefix(&line, "$ ")) {
            command_count += take_step(&step);
            buffer_append_slice(&step.command, line);
        } else {
            struct buffer *kept = take_prefix(&line, "(debug) ") ? &step.typed : &step.shown;
            append_line(kept, line);
        }
    }
    command_count += take_step(&step);
    buffer_free(&step.command);
    buffer_free(&step.typed);
    buffer_free(&step.shown);
    return command_count;
}

static void write_lua(struct slice block) {
    struct slice rest = block, line = slice_take_line(&rest);
    struct buffer name = {0};
    cr_assert(take_prefix(&line, "-- "), "a Lua block must begin with its file's name");
    buffer_append_slice(&name, line);
    scratch_write_bytes(buffer_text(&name), block);
    buffer_free(&name);
}

static struct slice take_block(struct slice *page) {
    const char *end = memmem(page->data, page->size, "```", 3);
    cr_assert(end, "a block is not closed");
    struct slice block = {page->data, (size_t)(end - page->data)};
    *page = slice_after(*page, block.size + 3);
    return block;
}

Test(debug_tutorial, prints_what_the_page_shows) {
    darn_copy("docs/tutorial.md");
    struct slice page = scratch_read_bytes("tutorial.md");
    int command_count = 0;
    while (page.size > 0) {
        struct slice line = slice_take_line(&page);
        if (take_prefix(&line, "```lua")) write_lua(take_block(&page));
        if (take_prefix(&line, "```console")) command_count += follow_console(take_block(&page));
    }
    cr_assert_eq(command_count, strtol(shell("grep -c '^\\$ ' tutorial.md"), NULL, 10));

    /* The missing module cost its run no map or reduce. */
    expect_text(darn_json("status", "[.phases[] | [.name, .versions[].version]]"),
                "[[\"map\",1],[\"reduce\",1],[\"finish\",2]]");
}
