#include "storage/output/row.h"

#include "core/base/encoding/key.h"
#include "core/base/memory.h"
#include "tests/support/random.h"
#include "tests/unit/expect.h"

#include <inttypes.h>
#include <stdio.h>

static struct row_writer writer;
static struct buffer key;
static struct buffer out;

static void release(void) {
    row_writer_free(&writer);
    buffer_free(&key);
    buffer_free(&out);
}

TestSuite(row, .fini = release);

/* Uses up `key`. */
static void expect_row(struct slice value, const char *expected) {
    cr_assert(row_append(&writer, buffer_slice(&key), value, &out));
    expect_buffer(&out, expected);
    key.size = 0;
}

Test(row, a_key_comes_before_its_value) {
    key_put_string(&key, BYTES("a\tb"), false);
    expect_row(BYTES("\x34"), "a\\tb\t52\n");
    key_put_string(&key, BYTES(""), false);
    expect_row(BYTES("\xc3"), "\ttrue\n");
    key_put_float(&key, -1.5);
    expect_row(BYTES("\xcb\x40\0\0\0\0\0\0\0"), "-1.5\t2.0\n");
    key_put_boolean(&key, false);
    expect_row(BYTES("\xc0"), "false\t\n");
}

Test(row, a_value_without_a_key_stands_alone) {
    expect_row(BYTES("\xa3x\ny"), "x\\ny\n");
    buffer_append_byte(&key, KEY_ABSENT);
    expect_row(BYTES("\xd9\3x\\\xff"), "x\\\\\xff\n");
}

Test(row, an_array_key_takes_a_column_for_each_element) {
    key_put_array_start(&key);
    key_put_string(&key, BYTES("x"), true);
    key_put_array_start(&key);
    key_put_float(&key, 0.5);
    key_put_array_start(&key);
    key_put_array_end(&key);
    key_put_string(&key, BYTES("y\t"), true);
    key_put_array_end(&key);
    key_put_integer(&key, 7);
    key_put_array_end(&key);
    expect_row(BYTES("\1"), "x\t[0.5,[],\"y\\\\t\"]\t7\t1\n");
}

Test(row, a_table_is_sorted_json_escaped_as_a_column) {
    expect_row(BYTES("\x82\xa1z\xa2\n\xff\xa1y\x90"), "{\"y\":[],\"z\":\"\\\\n\xff\"}\n");
}

Test(row, integers_of_every_width_are_exact) {
    struct random random = {1};
    struct buffer value = {0};
    msgpack_packer packer = pack_into(&value);
    for (int i = 0; i < 5000; i++) {
        int64_t number = random_integer(&random);
        char expected[32];
        snprintf(expected, sizeof expected, "%" PRId64 "\n", number);
        value.size = 0;
        msgpack_pack_int64(&packer, number);
        expect_row(buffer_slice(&value), expected);
    }
    buffer_free(&value);
    expect_row(BYTES("\xcf\xff\xff\xff\xff\xff\xff\xff\xff"), "18446744073709551615\n");
}

Test(row, a_malformed_value_appends_nothing) {
    static const char *const MALFORMED[] = {"", "\1\1", "\xcd\1", "\xcb\1", "\xa2x", "\x92\1"};
    key_put_integer(&key, 1);
    for (size_t i = 0; i < COUNT_OF(MALFORMED); i++) {
        cr_assert_not(row_append(&writer, buffer_slice(&key), slice_of_text(MALFORMED[i]), &out));
        cr_assert_eq(out.size, 0);
    }
}
