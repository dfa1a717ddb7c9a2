#include "core/base/text.h"

#include "core/base/memory.h"
#include "tests/support/random.h"
#include "tests/unit/expect.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static struct buffer out;

Test(text, integers_match_printf) {
    struct random random = {1};
    for (int i = 0; i < 5000; i++) {
        int64_t number = i == 0 ? INT64_MIN : i == 1 ? INT64_MAX : random_integer(&random);
        char expected[32];
        snprintf(expected, sizeof expected, "%" PRId64, number);
        text_append_integer(&out, number);
        expect_buffer(&out, expected);
    }
}

Test(text, floats_take_their_usual_form) {
    static const struct {
        double number;
        const char *text;
    } CASES[] = {
        {0, "0.0"},
        {-0.0, "-0.0"},
        {100, "100.0"},
        {-2.5, "-2.5"},
        {0.1, "0.1"},
        {0.1 + 0.2, "0.30000000000000004"},
        {0.0001, "0.0001"},
        {0.000015, "1.5e-05"},
        {0x1p53, "9007199254740992.0"},
        {9.1e15, "9100000000000000.0"},
        {1e16, "1e+16"},
        {1e23, "1e+23"},
        {0x1p-44, "5.684341886080802e-14"},
        {0x1p89, "6.189700196426902e+26"},
        {DBL_MAX, "1.7976931348623157e+308"},
        {DBL_TRUE_MIN, "5e-324"},
        {INFINITY, "inf"},
        {-INFINITY, "-inf"},
        {NAN, "nan"},
        {-NAN, "nan"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        text_append_float(&out, CASES[i].number);
        expect_buffer(&out, CASES[i].text);
    }
}

static int significant_digits(const char *text) {
    const char *first = text + strspn(text, "0.");
    const char *end = strchrnul(first, 'e');
    while (end[-1] == '0' || end[-1] == '.') end--;
    return (int)(end - first) - (memchr(first, '.', (size_t)(end - first)) != NULL);
}

static void expect_shortest(double number) {
    text_append_float(&out, number);
    const char *text = buffer_text(&out);
    cr_assert(strtod(text, NULL) == number, "%a gave %s", number, text);
    int digits = significant_digits(text);
    char rounded[2 * DBL_MAX_10_EXP];
    snprintf(rounded, sizeof rounded, "%.*g", digits - 1, number);
    cr_assert(digits == 1 || strtod(rounded, NULL) != number, "%s could be %s", text, rounded);
    snprintf(rounded, sizeof rounded, "%.*g", digits, number);
    cr_assert(strtod(rounded, NULL) != number || strtold(rounded, NULL) == strtold(text, NULL),
              "%s is nearer than %s", rounded, text);
    buffer_free(&out);
}

Test(text, floats_read_back_from_the_fewest_digits) {
    for (int exponent = -1073; exponent <= 1023; exponent++) {
        expect_shortest(ldexp(1, exponent));
        expect_shortest(nextafter(ldexp(1, exponent), 0));
    }
    struct random random = {1};
    for (int i = 0; i < 10000; i++) {
        double mantissa = (double)random_between(&random, 1, (uint64_t)1 << 53);
        expect_shortest(ldexp(mantissa, (int)random_below(&random, 120) - 110));
        expect_shortest((double)random_between(&random, 1, 1000000) / 1000);
    }
}

Test(text, a_field_escapes_only_what_would_break_a_row) {
    text_append_field(&out, BYTES("a\tb\nc\rd\\e \"\xff\x1b"));
    expect_buffer(&out, "a\\tb\\nc\\rd\\\\e \"\xff\x1b");
    text_append_field(&out, (struct slice){0});
    expect_buffer(&out, "");
}

Test(text, only_well_formed_characters_have_a_length) {
    static const char *const VALID[] = {"a", "\xc2\x80", "\xe0\xa0\x80", "\xf4\x8f\xbf\xbf"};
    static const char *const INVALID[] = {
        "",
        "\x80",
        "\xc1\xbf",
        "\xc2",
        "\xc2x",
        "\xe0\x9f\xbf",
        "\xed\xa0\x80",
        "\xf0\x8f\xbf\xbf",
        "\xf4\x90\x80\x80",
        "\xf9\x80\x80\x80",
    };
    for (size_t i = 0; i < COUNT_OF(VALID); i++) {
        cr_assert_eq(text_character_bytes(slice_of_text(VALID[i])), i + 1);
    }
    for (size_t i = 0; i < COUNT_OF(INVALID); i++) {
        cr_assert_eq(text_character_bytes(slice_of_text(INVALID[i])), 0, "case %zu", i);
    }
}

Test(text, printable_text_cannot_control_a_terminal) {
    text_append_printable(&out, BYTES("é\x1b[m\0\x7f\xc2\x9b\xff\t\r\n\\"), false);
    expect_buffer(&out, "é\\x1b[m\\x00\\x7f\\xc2\\x9b\\xff\\t\\r\\n\\");
    text_append_printable(&out, BYTES("a\tb\r\n"), true);
    expect_buffer(&out, "a\tb\\r\n");
}

Test(text, printable_text_cannot_reorder_a_line) {
    // NOLINTNEXTLINE(misc-misleading-bidirectional): it is the point.
    text_append_printable(&out, BYTES("\u202a\u202egpj.exe\u2066\u2069 \u202f\u2070\u05d0"), true);
    expect_buffer(&out, "\\xe2\\x80\\xaa\\xe2\\x80\\xaegpj.exe\\xe2\\x81\\xa6\\xe2\\x81\\xa9 "
                        "\u202f\u2070\u05d0");
}

Test(text, an_excerpt_is_cut_between_characters) {
    text_append_excerpt(&out, BYTES("ééé"), 3);
    expect_buffer(&out, "éé...");
    buffer_append_text(&out, "> ");
    text_append_excerpt(&out, BYTES("a\nb"), 4);
    expect_buffer(&out, "> a\\nb");
}

Test(text, counts) {
    expect_text(text_count(999).text, "999");
    expect_text(text_count(1000007).text, "1,000,007");
    expect_text(text_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    expect_text(text_counted(1, "retry").text, "1 retry");
    expect_text(text_counted(9997, "record").text, "9,997 records");
    expect_text(text_counted(0, "key").text, "0 keys");
    expect_text(text_counted(2, "retry").text, "2 retries");
    expect_text(text_counted(2, "stretch").text, "2 stretches");
}

Test(text, sizes) {
    expect_text(text_bytes(0).text, "0 B");
    expect_text(text_bytes(1023).text, "1023 B");
    expect_text(text_bytes(1536).text, "1.5 KB");
    expect_text(text_bytes((1 << 20) - 1).text, "1 MB");
    expect_text(text_bytes(64 << 20).text, "64 MB");
    expect_text(text_bytes(UINT64_MAX).text, "16 EB");
}

Test(text, durations) {
    expect_text(text_duration(400).text, "0.4s");
    expect_text(text_duration(59999).text, "59s");
    expect_text(text_duration(185000).text, "3m05s");
    expect_text(text_duration(7800000).text, "2h10m");
}

static const char *closest(const char *word) {
    static const char *const FIELDS[] = {"map", "reduce_partition", "reduce", "combine", "n"};
    const char *found = text_closest(word, FIELDS, COUNT_OF(FIELDS));
    return found ? found : "nothing";
}

Test(text, a_misspelling_finds_its_word) {
    expect_text(closest("mpa"), "map");
    expect_text(closest("MAP"), "map");
    expect_text(closest("mapper"), "map");
    expect_text(closest("reducer"), "reduce");
    expect_text(closest("reduse_partiton"), "reduce_partition");
    expect_text(closest("output"), "nothing");
    expect_text(closest("x"), "nothing");
    expect_text(closest(""), "nothing");
}
