#include "core/base/encoding/key.h"

#include "core/base/memory.h"
#include "tests/support/random.h"
#include "tests/unit/expect.h"

#include <math.h>

/* A key as the tokens that it should decode to, ending with KEY_END. */
struct model {
    struct key_token tokens[64];
    size_t count;
    struct buffer encoded;
    bool descends;
    bool is_part; /* Of a sorting key. */
};

static struct key_token pick_float(struct random *random) {
    static const double EDGES[] = {0x1p63, -0x1p63, 0x1p53, 0.5, 0.0, 0x1p-1074, 256, INFINITY};
    double real = random_one_in(random, 2) ? (double)random_integer(random) / 4
                                           : EDGES[random_below(random, COUNT_OF(EDGES))];
    if (random_one_in(random, 2)) real = nextafter(real, 0);
    return (struct key_token){KEY_FLOAT, .real = random_one_in(random, 2) ? real : -real};
}

/* Few distinct values, so that two keys often share a prefix. */
static struct key_token pick_scalar(struct random *random) {
    static const int64_t EDGES[] = {INT64_MIN, -257, -256, -1, 0, 1, 255, 256, INT64_MAX};
    static const char AWKWARD[] = "\0\0\xff\0a\1\xff";
    switch (random_below(random, 5)) {
    case 0: return (struct key_token){KEY_BOOLEAN, .boolean = random_one_in(random, 2)};
    case 1: return (struct key_token){KEY_INTEGER, .integer = random_integer(random)};
    case 2:
        return (struct key_token){KEY_INTEGER,
                                  .integer = EDGES[random_below(random, COUNT_OF(EDGES))]};
    case 3: return pick_float(random);
    default: break;
    }
    const char *start = AWKWARD + random_below(random, 5);
    return (struct key_token){KEY_STRING, .string = {start, random_below(random, 4)}};
}

static void add_token(struct model *model, struct key_token token) {
    struct buffer *key = &model->encoded;
    size_t start = key->size;
    bool in_array = model->count > 0 || model->descends || model->is_part;
    switch (token.kind) {
    case KEY_BOOLEAN: key_put_boolean(key, token.boolean); break;
    case KEY_INTEGER: key_put_integer(key, token.integer); break;
    case KEY_FLOAT: key_put_float(key, token.real); break;
    case KEY_STRING: key_put_string(key, token.string, in_array); break;
    case KEY_ARRAY_START: key_put_array_start(key); break;
    case KEY_ARRAY_END: key_put_array_end(key); break;
    case KEY_END: break;
    }
    if (model->descends) key_reverse_token(key, start);
    model->tokens[model->count++] = token;
}

static void add_value(struct model *model, struct random *random, int depth) {
    if (depth == 3 || !random_one_in(random, 2 + 2 * (uint64_t)depth)) {
        add_token(model, pick_scalar(random));
        return;
    }
    add_token(model, (struct key_token){.kind = KEY_ARRAY_START});
    for (uint64_t left = random_below(random, 4); left > 0; left--) {
        add_value(model, random, depth + 1);
    }
    add_token(model, (struct key_token){.kind = KEY_ARRAY_END});
}

static long double number_of(const struct key_token *token) {
    return token->kind == KEY_INTEGER ? (long double)token->integer : token->real;
}

static int compare_tokens(const struct key_token *a, const struct key_token *b) {
    static const int RANKS[] = {[KEY_ARRAY_END] = 1, [KEY_BOOLEAN] = 2, [KEY_INTEGER] = 3,
                                [KEY_FLOAT] = 3,     [KEY_STRING] = 4,  [KEY_ARRAY_START] = 5};
    if (RANKS[a->kind] != RANKS[b->kind]) return RANKS[a->kind] - RANKS[b->kind];
    switch (a->kind) {
    case KEY_BOOLEAN: return a->boolean - b->boolean;
    case KEY_STRING: return slice_compare(a->string, b->string);
    case KEY_INTEGER:
    case KEY_FLOAT: return (number_of(a) > number_of(b)) - (number_of(a) < number_of(b));
    default: return 0;
    }
}

static int compare_models(const struct model *a, const struct model *b) {
    int order = 0;
    for (size_t i = 0; order == 0 && i < a->count; i++) {
        order = compare_tokens(&a->tokens[i], &b->tokens[i]);
    }
    return order;
}

static int sign(int number) {
    return (number > 0) - (number < 0);
}

static void expect_byte_order(bool descends) {
    static struct model models[600];
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        models[i] = (struct model){.descends = descends};
        add_value(&models[i], &random, 0);
        for (size_t j = 0; j < i; j++) {
            int order =
                slice_compare(buffer_slice(&models[i].encoded), buffer_slice(&models[j].encoded));
            cr_assert_eq(sign(descends ? -order : order),
                         sign(compare_models(&models[i], &models[j])), "keys %zu and %zu", i, j);
        }
    }
    for (size_t i = 0; i < COUNT_OF(models); i++) buffer_free(&models[i].encoded);
}

Test(key, byte_order_is_value_order) {
    expect_byte_order(false);
}

Test(key, descending_tokens_reverse_the_order) {
    expect_byte_order(true);
}

Test(key, a_sorting_key_is_in_its_own_group_and_in_no_other) {
    static struct model models[300];
    struct slice groups[COUNT_OF(models)];
    struct random random = {2};
    struct buffer scratch = {0};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        struct model *model = &models[i];
        *model = (struct model){.descends = random_one_in(&random, 2), .is_part = true};
        add_value(model, &random, 0);
        size_t group_bytes = model->encoded.size;
        model->descends = random_one_in(&random, 2);
        if (!random_one_in(&random, 4)) add_value(model, &random, 2);
        groups[i] = key_group(buffer_slice(&model->encoded), &scratch);
        cr_assert_eq(groups[i].size, group_bytes, "key %zu", i);
        for (size_t j = 0; j <= i; j++) {
            cr_assert_eq(key_is_in_group(buffer_slice(&model->encoded), groups[j]),
                         slice_equal(groups[i], groups[j]), "keys %zu and %zu", i, j);
        }
    }
    for (size_t i = 0; i < COUNT_OF(models); i++) buffer_free(&models[i].encoded);
    buffer_free(&scratch);
}

Test(key, decoding_gives_the_same_values) {
    struct buffer scratch = {0};
    for (unsigned seed = 0; seed < 5000; seed++) {
        struct model model = {.descends = seed % 2};
        add_value(&model, &(struct random){seed}, 0);
        struct slice key = buffer_slice(&model.encoded);
        cr_assert_not(key_is_absent(key));
        for (size_t i = 0; i <= model.count; i++) {
            struct key_token token = key_take(&key, &scratch);
            cr_assert_eq(compare_tokens(&token, &model.tokens[i]), 0, "seed %u", seed);
        }
        buffer_free(&model.encoded);
    }
    buffer_free(&scratch);
}

Test(key, a_whole_float_is_the_same_key_as_its_integer) {
    static const int64_t WHOLE[] = {0, 1, -1, 256, (int64_t)1 << 62, INT64_MIN};
    struct buffer integers = {0};
    struct buffer floats = {0};
    for (size_t i = 0; i < COUNT_OF(WHOLE); i++) {
        key_put_integer(&integers, WHOLE[i]);
        key_put_float(&floats, (double)WHOLE[i]);
    }
    key_put_integer(&integers, 0);
    key_put_float(&floats, -0.0);
    cr_assert(slice_equal(buffer_slice(&integers), buffer_slice(&floats)));
    buffer_free(&integers);
    buffer_free(&floats);
}

Test(key, every_token_of_a_damaged_key_makes_progress) {
    struct buffer bytes = {0};
    struct buffer scratch = {0};
    for (unsigned seed = 0; seed < 5000; seed++) {
        bytes.size = 0;
        random_append(&(struct random){seed}, &bytes, 1 + seed % 12,
                      BYTES("\0\1\2\x10\x17\x20\x28\x30\x41\x50\xaf\xbe\xd7\xfe\xff"));
        for (struct slice key = buffer_slice(&bytes); key.size > 0;) {
            size_t size_before = key.size;
            key_take(&key, &scratch);
            cr_assert_lt(key.size, size_before, "seed %u", seed);
        }
    }
    buffer_free(&bytes);
    buffer_free(&scratch);
}
