/* Keys read back as they were put, and their bytes sort as their values do. */
#include "core/base/encoding/key_pack.h"
#include "core/base/encoding/pack.h"
#include "core/base/list.h"
#include "tests/unit/fuzz/fuzz.h"

#include <math.h>

enum { DEPTH_LIMIT = 5 };

DEFINE_LIST(token_list, struct key_token);

static struct buffer scratch;

static struct key_token make_scalar(struct slice *input) {
    struct key_token token = {.kind = KEY_BOOLEAN + fuzz_choose(input, 4)};
    if (token.kind == KEY_BOOLEAN) token.boolean = fuzz_choose(input, 2);
    if (token.kind == KEY_STRING) token.string = fuzz_take_bytes(input, 6);
    if (token.kind != KEY_INTEGER && token.kind != KEY_FLOAT) return token;
    bool is_small = fuzz_choose(input, 2);
    token.integer = is_small ? (int8_t)fuzz_choose(input, 256) : (int64_t)fuzz_take_bits(input);
    if (token.kind == KEY_FLOAT && is_small) token.real = (double)token.integer / 4;
    if (token.kind == KEY_FLOAT && isnan(token.real)) token.real = INFINITY;
    return token;
}

static void make_value(struct slice *input, int depth, struct token_list *tokens) {
    if (depth == DEPTH_LIMIT || fuzz_choose(input, 2) == 0) {
        LIST_PUSH_IN(&fuzz_arena, tokens, make_scalar(input));
        return;
    }
    LIST_PUSH_IN(&fuzz_arena, tokens, (struct key_token){.kind = KEY_ARRAY_START});
    for (unsigned count = fuzz_choose(input, 4); count > 0; count--)
        make_value(input, depth + 1, tokens);
    LIST_PUSH_IN(&fuzz_arena, tokens, (struct key_token){.kind = KEY_ARRAY_END});
}

static long double number_of(const struct key_token *token) {
    if (token->kind == KEY_BOOLEAN) return token->boolean;
    if (token->kind == KEY_INTEGER) return token->integer;
    return token->kind == KEY_FLOAT ? token->real : 0;
}

static int sign_of(int order) {
    return (order > 0) - (order < 0);
}

static int compare_tokens(const struct key_token *a, const struct key_token *b) {
    static const int RANKS[] = {[KEY_ARRAY_END] = 1, [KEY_BOOLEAN] = 2, [KEY_INTEGER] = 3,
                                [KEY_FLOAT] = 3,     [KEY_STRING] = 4,  [KEY_ARRAY_START] = 5};
    if (RANKS[a->kind] != RANKS[b->kind]) return sign_of(RANKS[a->kind] - RANKS[b->kind]);
    if (a->kind == KEY_STRING) return sign_of(slice_compare(a->string, b->string));
    return (number_of(a) > number_of(b)) - (number_of(a) < number_of(b));
}

static int compare_values(const struct token_list *a, const struct token_list *b) {
    int order = 0;
    for (size_t i = 0; order == 0 && i < a->count && i < b->count; i++)
        order = compare_tokens(&a->items[i], &b->items[i]);
    return order;
}

static void put(struct buffer *key, const struct token_list *tokens, bool in_array, bool descends) {
    LIST_EACH (token, tokens) {
        size_t start = key->size;
        switch (token->kind) {
        case KEY_BOOLEAN: key_put_boolean(key, token->boolean); break;
        case KEY_INTEGER: key_put_integer(key, token->integer); break;
        case KEY_FLOAT: key_put_float(key, token->real); break;
        case KEY_STRING: key_put_string(key, token->string, in_array || tokens->count > 1); break;
        case KEY_ARRAY_START: key_put_array_start(key); break;
        default: key_put_array_end(key); break;
        }
        if (descends) key_reverse_token(key, start);
    }
}

static void take(struct slice *key, const struct token_list *tokens) {
    LIST_EACH (token, tokens) {
        struct key_token taken = key_take(key, &scratch);
        REQUIRE(compare_tokens(&taken, token) == 0);
    }
}

struct sample {
    struct token_list value, order;
    struct slice key, group, sorting_key;
};

static struct sample make_sample(struct slice *input, bool descends) {
    static struct pack_reader reader;
    struct sample sample = {0};
    struct buffer bytes = {0};
    make_value(input, 0, &sample.value);
    make_value(input, 0, &sample.order);
    put(&bytes, &sample.value, false, false);
    struct slice rest = sample.key = fuzz_isolate(fuzz_keep(&bytes));
    take(&rest, &sample.value);
    REQUIRE(rest.size == 0 && key_is_plain(sample.key, &scratch));
    key_pack(sample.key, &scratch, &bytes);
    REQUIRE(pack_read(&reader, fuzz_keep(&bytes), &(msgpack_object){0}));

    put(&bytes, &sample.value, true, false);
    size_t group_bytes = bytes.size;
    put(&bytes, &sample.order, true, descends);
    rest = sample.sorting_key = fuzz_isolate(fuzz_keep(&bytes));
    take(&rest, &sample.value);
    take(&rest, &sample.order);
    sample.group = key_group(sample.sorting_key, &scratch);
    REQUIRE(rest.size == 0 && sample.group.size == group_bytes);
    return sample;
}

static void read_damaged(struct slice key) {
    struct buffer packed = {0};
    key_pack(key, &scratch, &packed);
    buffer_free(&packed);
    key_is_plain(key, &scratch);
    REQUIRE(slice_starts_with(key, key_group(key, &scratch)));
}

void fuzz_keys(struct slice input) {
    if (!key_is_absent(input)) read_damaged(slice_at_most(input, 200));
    bool descends = fuzz_choose(&input, 2);
    struct sample a = make_sample(&input, descends), b = make_sample(&input, descends);
    int order = compare_values(&a.value, &b.value);
    REQUIRE(sign_of(slice_compare(a.key, b.key)) == order);
    REQUIRE(key_is_in_group(a.sorting_key, b.group) == (order == 0));
    if (order == 0) order = compare_values(&a.order, &b.order) * (descends ? -1 : 1);
    REQUIRE(sign_of(slice_compare(a.sorting_key, b.sorting_key)) == order);
}
