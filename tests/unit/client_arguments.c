#include "core/client/arguments.h"

#include "core/base/memory.h"
#include "core/base/quantity.h"
#include "core/client/view/help.h"

#include <criterion/criterion.h>

static struct arena arena;
static struct arguments arguments;
static struct error err;

static void release(void) {
    arena_free(&arena);
}

TestSuite(arguments, .fini = release);

static bool parse(const char *line) {
    struct text_list words = {0};
    char *rest = (char *)arena_copy_text(&arena, line);
    while (rest) LIST_PUSH_IN(&arena, &words, strsep(&rest, " "));
    return arguments_parse(&words, &arena, &arguments, &err);
}

static void expect_refusal(const char *line, const char *message) {
    cr_assert_not(parse(line), "%s", line);
    cr_expect(strstr(err.message, message), "%s: %s", line, err.message);
}

Test(arguments, options_come_anywhere_and_in_any_form) {
    cr_assert(parse("-w 1 --json run -p a=1 job.lua --param=b=2 - -pc=3 -w4 -o - in"));
    cr_expect_str_eq(arguments.command->name, "run");
    cr_assert_eq(arguments.operands.count, 3);
    cr_expect_str_eq(arguments.operands.items[1], "-");
    cr_assert_eq(arguments.values[OPTION_PARAM].count, 3);
    cr_expect_str_eq(arguments.values[OPTION_PARAM].items[1], "b=2");
    cr_expect_str_eq(arguments.values[OPTION_PARAM].items[2], "c=3");
    cr_expect_str_eq(arguments_text(&arguments, OPTION_WORKERS), "4");
    cr_expect_str_eq(arguments_text(&arguments, OPTION_OUTPUT), "-");
    cr_expect(arguments_has(&arguments, OPTION_JSON));
    cr_expect_not(arguments_has(&arguments, OPTION_DETACH));
}

Test(arguments, two_dashes_end_the_options) {
    cr_assert(parse("run job.lua -- --detach --"));
    cr_expect_eq(arguments.operands.count, 3);
    cr_expect_not(arguments_has(&arguments, OPTION_DETACH));
}

Test(arguments, one_name_can_mean_different_options) {
    cr_assert(parse("run --partitions 4 job.lua"));
    cr_expect_str_eq(arguments_text(&arguments, OPTION_PARTITION_COUNT), "4");
    cr_assert(parse("--partitions retry 4"));
    cr_expect(arguments_has(&arguments, OPTION_PARTITIONS));
    cr_expect_eq(arguments.operands.count, 1);
}

Test(arguments, mistakes_get_a_suggestion) {
    expect_refusal("stauts", "did you mean 'status'?");
    expect_refusal("--json stauts", "did you mean 'status'?");
    expect_refusal("job.lua in.txt", "did you mean 'darn run job.lua'?");
    expect_refusal("patch --retyr", "did you mean --retry?");
    expect_refusal("status --workers=2", "'darn help status' lists its options");
    expect_refusal("status 3", "did you mean --run 3?");
    expect_refusal("skip", "darn skip EVENT");
    expect_refusal("run job.lua -o", "--output needs a value");
    expect_refusal("run job.lua -o --detach", "--output needs a value");
    expect_refusal("status --json=yes", "--json takes no value");
}

Test(arguments, help_needs_no_operands) {
    cr_assert(parse("run --help"));
    cr_expect(arguments_has(&arguments, OPTION_HELP));
}

Test(arguments, every_command_has_help_that_fits_a_terminal) {
    struct buffer help = {0};
    help_append_overview(&help);
    for (const struct command *command = COMMANDS; command->name; command++) {
        cr_expect(parse(arena_format(&arena, "%s --help", command->name)), "%s", err.message);
        help_append_command(&help, command);
    }
    for (const char *line = buffer_text(&help); *line; line = strchr(line, '\n') + 1) {
        int length = (int)strcspn(line, "\n");
        cr_expect_leq(length, 80, "%.*s", length, line);
    }
    buffer_free(&help);
}

Test(arguments, a_value_out_of_range_names_the_option_and_the_range) {
    uint64_t number = 7;
    cr_assert(parse("run job.lua -w 0 --memory 64"));
    cr_expect(arguments_count(&arguments, OPTION_MAX_SKIP, 0, 9, &number, &err) && number == 7);
    cr_expect_not(arguments_count(&arguments, OPTION_WORKERS, 1, 1024, &number, &err));
    cr_expect_str_eq(err.message, "--workers must be a whole number from 1 to 1,024, not '0'");
    cr_expect_not(arguments_size(&arguments, OPTION_MEMORY, 16 << 20, &number, &err));
    cr_expect_str_eq(err.message, "--memory must be at least 16 MB, and '64' is 64 B");
}

struct reading {
    const char *text;
    uint64_t number;
};

Test(arguments, sizes_take_suffixes) {
    static const struct reading SIZES[] = {
        {"1", 1},           {"12b", 12},          {"4k", 4096},         {"64M", 64 << 20},
        {"64mB", 64 << 20}, {"1.5G", 1536 << 20}, {"2GiB", 2ULL << 30},
    };
    static const char *const WRONG[] = {"",    "M",    "-1", " 1",   "1.5", "1e3",
                                        "0x1", "1MBs", "1i", "1 MB", ".",   "99999999999T"};
    uint64_t size;
    for (const struct reading *good = SIZES; good < SIZES + COUNT_OF(SIZES); good++) {
        cr_expect(quantity_read_size(good->text, &size) && size == good->number, "%s", good->text);
    }
    for (size_t index = 0; index < COUNT_OF(WRONG); index++) {
        cr_expect_not(quantity_read_size(WRONG[index], &size), "%s", WRONG[index]);
    }
}

Test(arguments, seconds_take_fractions_and_never_round_to_no_limit) {
    static const struct reading TIMES[] = {
        {"30", 30000}, {".25", 250}, {"2s", 2000}, {"0", 0}, {"0.00001", 1}};
    uint64_t time_ms;
    for (const struct reading *good = TIMES; good < TIMES + COUNT_OF(TIMES); good++) {
        cr_expect(quantity_read_seconds(good->text, &time_ms) && time_ms == good->number, "%s",
                  good->text);
    }
    cr_expect_not(quantity_read_seconds("inf", &time_ms));
    cr_expect_not(quantity_read_seconds("5m", &time_ms));
}

Test(arguments, an_event_is_a_number_with_or_without_its_letter) {
    uint32_t event;
    cr_expect(quantity_read_event("E12", &event) && event == 12);
    cr_expect(quantity_read_event("e3", &event) && event == 3);
    cr_expect(quantity_read_event("4", &event) && event == 4);
    cr_expect_not(quantity_read_event("E0", &event));
    cr_expect_not(quantity_read_event("E", &event));
    cr_expect_not(quantity_read_event("E4294967296", &event));
}
