#include "core/base/encoding/json/flaw.h"
#include "core/base/encoding/json/parser.h"
#include "tests/support/random.h"
#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_json);

static const char *outcome_of(const char *call) {
    return rig_do(arena_format(&rig.arena, "emit((select(2, pcall(darn.json.%s))))", call));
}

Test(lua_json, values_stay_exact_through_lua_and_back) {
    expect_text(
        outcome_of("decode, [==[ {\"b\": [[], {}, null, true], \"a\": [1618065507111835497, "
                   "-9223372036854775808, 0.1, 1.0, 1e300], \"\": \"\\u00e9\\u0000\"} ]==]"),
        "{\"\":\"\xc3\xa9\\u0000\",\"a\":[1618065507111835497,-9223372036854775808,0.1,1.0,"
        "1e+300],\"b\":[[],{},null,true]};");
    rig_do("local value = darn.json.decode('{\"z\": {\"gone\": 1}, \"a\": null}')\n"
           "assert(value.a == darn.null) value.z.gone = nil\n"
           "value.list, value.object = {}, darn.json.object()\n"
           "assert(darn.json.encode(value) == '{\"a\":null,\"list\":[],\"object\":{},\"z\":{}}')");
}

Test(lua_json, an_empty_object_never_shares_the_key_of_an_empty_array) {
    expect_in(rig_do("emit((select(2, pcall(emit, darn.json.decode('[{}]'), 1))))"),
              "holds a table for named fields");
}

Test(lua_json, an_integer_that_lua_cannot_hold_is_an_error_or_its_digits) {
    expect_in(outcome_of("decode, '[1, 9223372036854775808]'"), "byte 5");
    expect_in(outcome_of("decode, '-9223372036854775809'"), "does not fit in 64 bits");
    expect_in(outcome_of("decode, '[123456789012345678901234567890]'"), "big_integers");
    expect_text(outcome_of("decode, '[18446744073709551615, 7]', {big_integers = 'text'}"),
                "[\"18446744073709551615\",7];");
    expect_text(outcome_of("decode, '[-100000000000000000000, 7]', {big_integers = 'text'}"),
                "[\"-100000000000000000000\",7];");
    expect_in(outcome_of("decode, '1', {big = true}"), "no option 'big'");
}

Test(lua_json, errors_give_the_place_and_the_cause) {
    expect_in(outcome_of("decode, '{\"a\": 1,\\n \"b\" 2}'"),
              "line 2, byte 6, before '2}': expected ':'");
    expect_in(outcome_of("decode, '[1, 2'"), "byte 6, where the text ends");
    expect_in(outcome_of("decode, '{} {}'"), "more follows");
    expect_in(outcome_of("decode, '\"\\xe9\"'"), "not UTF-8");
    expect_in(outcome_of("decode, [[\"\\ud83d\"]]"), "surrogate");
    expect_in(outcome_of("decode, '1e999'"), "too large for a float");
    expect_in(outcome_of("decode, ''"), "empty");
    expect_in(outcome_of("decode, ('['):rep(5000) .. (']'):rep(5000)"), "nests more than");
    expect_in(outcome_of("encode, {a = {0/0}}"), "NaN");
    expect_in(outcome_of("encode, {['\\xe9'] = 1}"), "not UTF-8");
    expect_in(outcome_of("encode, {a = print}"), "a function at .a");
}

Test(lua_json, many_names_and_a_finalizer_that_decodes_do_not_disturb_a_value) {
    rig_do(
        "local value, runs, event = {}, 0, {}\n"
        "for i = 1, 3000 do value['k' .. i] = {i, {['n' .. i % 700] = 'v' .. i}} end\n"
        "local text = darn.json.encode(value)\n"
        "function event.__gc() runs = runs + #darn.json.decode('[1]') setmetatable({}, event) end\n"
        "value = nil collectgarbage() setmetatable({}, event)\n"
        "value = darn.json.decode(text) event.__gc = nil\n"
        "assert(runs > 0 and darn.json.encode(value) == text)");
}

Test(lua_json, the_search_for_a_flaw_agrees_with_the_parser_on_damaged_texts) {
    static const char SOUND[] =
        "{\"a\\n\\ud83d\\ude00\": [-0.5e+3, 10, true, null, {}], \"\xc3\xa9\": false}";
    static const char BYTES[] = "{}[]\",:\\ -+.0eEu1dtn\t\xc3\x01";
    struct random random = {3};
    struct tape tape = {0};
    struct buffer quoted = {0};
    struct error err;
    char text[sizeof SOUND];
    bool agrees = true;
    for (int round = 0; agrees && round < 5000; round++) {
        memcpy(text, SOUND, sizeof text);
        for (int i = 0; i <= round % 2; i++)
            text[random_below(&random, sizeof text - 1)] =
                BYTES[random_below(&random, sizeof BYTES - 1)];
        quoted.size = 0;
        agrees = tape_parse(&tape, text, strlen(text)) ==
                 json_quote_big_integers(slice_of_text(text), &quoted, &err);
    }
    cr_assert(agrees, "%s", text);
    buffer_free(&quoted);
    tape_free(&tape);
}
