#include "core/base/encoding/json.h"

#include "tests/unit/expect.h"

static void expect_json(struct slice packed, bool sort_keys, const char *expected) {
    struct pack_reader reader = {0};
    struct buffer out = {0};
    msgpack_object value;
    cr_assert(pack_read(&reader, packed, &value));
    json_append(&out, &value, JSON_REPLACE_INVALID, sort_keys);
    expect_buffer(&out, expected);
    pack_reader_free(&reader);
}

Test(json, strings_are_escaped) {
    struct buffer out = {0};
    json_append_string(&out, BYTES("a\"\\\n\t\0\x1f/é"), JSON_REPLACE_INVALID);
    expect_buffer(&out, "\"a\\\"\\\\\\n\\t\\u0000\\u001f/é\"");
    json_append_string(&out, (struct slice){0}, JSON_REPLACE_INVALID);
    expect_buffer(&out, "\"\"");
}

Test(json, invalid_bytes_are_replaced_or_kept) {
    struct buffer out = {0};
    json_append_string(&out, BYTES("\xffx\xc3"), JSON_REPLACE_INVALID);
    expect_buffer(&out, "\"\uFFFDx\uFFFD\"");
    json_append_string(&out, BYTES("\xffx\xc3"), JSON_KEEP_INVALID);
    expect_buffer(&out, "\"\xffx\xc3\"");
}

Test(json, containers_nest_and_empty_ones_keep_their_kind) {
    expect_json(BYTES("\x95\xc0\xc2\x90\x80\x81\xa1k\x91\xff"), false,
                "[null,false,[],{},{\"k\":[-1]}]");
}

Test(json, numbers_are_exact) {
    expect_json(BYTES("\xcf\0\x20\0\0\0\0\0\1"), false, "9007199254740993");
    expect_json(BYTES("\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a"), false, "0.1");
}

Test(json, nan_and_infinity_are_null_except_as_keys) {
    expect_json(BYTES("\xcb\x7f\xf8\0\0\0\0\0\0"), false, "null");
    expect_json(BYTES("\x81\xcb\x7f\xf0\0\0\0\0\0\0\xcb\xff\xf0\0\0\0\0\0\0"), false,
                "{\"inf\":null}");
}

Test(json, keys_of_any_kind_are_quoted_and_sorted_on_request) {
    struct slice map = BYTES("\x87\xa1z\0\xc3\0\x0a\0\x91\xa1q\0\xa1y\0\2\0\xff\0");
    expect_json(map, false,
                "{\"z\":0,\"true\":0,\"10\":0,\"[\\\"q\\\"]\":0,\"y\":0,\"2\":0,\"-1\":0}");
    expect_json(map, true,
                "{\"-1\":0,\"2\":0,\"10\":0,\"y\":0,\"z\":0,\"[\\\"q\\\"]\":0,\"true\":0}");
}

Test(json, inner_maps_are_sorted_too) {
    expect_json(BYTES("\x91\x82\xa1z\1\xa1y\2"), true, "[{\"y\":2,\"z\":1}]");
}
