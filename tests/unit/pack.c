#include "core/base/encoding/pack.h"

#include "core/base/encoding/datum.h"
#include "tests/support/random.h"
#include "tests/unit/expect.h"

static struct pack_reader reader;
static struct buffer bytes;
static msgpack_object value;

static void release(void) {
    pack_reader_free(&reader);
    buffer_free(&bytes);
}

TestSuite(pack, .fini = release);

static void pack_anything(msgpack_packer *packer, struct random *random, int depth) {
    static const char FILLER[300];
    size_t length = random_below(random, random_one_in(random, 4) ? sizeof FILLER : 20);
    size_t count = length % 18;
    switch (random_below(random, depth < 2 ? 9 : 7)) {
    case 0: msgpack_pack_nil(packer); break;
    case 1: msgpack_pack_int64(packer, random_integer(random)); break;
    case 2: msgpack_pack_double(packer, 0.5); break;
    case 3: msgpack_pack_float(packer, 0.5F); break;
    case 4: pack_string(packer, (struct slice){FILLER, length}); break;
    case 5: msgpack_pack_bin_with_body(packer, FILLER, length); break;
    case 6: msgpack_pack_ext_with_body(packer, FILLER, length, 1); break;
    case 7:
        msgpack_pack_array(packer, count);
        for (size_t i = 0; i < count; i++) pack_anything(packer, random, depth + 1);
        break;
    default:
        msgpack_pack_map(packer, count);
        for (size_t i = 0; i < 2 * count; i++) pack_anything(packer, random, depth + 1);
    }
}

Test(pack, exactly_one_whole_value_is_read) {
    msgpack_packer packer = pack_into(&bytes);
    for (unsigned seed = 0; seed < 2000; seed++) {
        struct random random = {seed};
        bytes.size = 0;
        pack_anything(&packer, &random, 0);
        cr_assert(pack_read(&reader, buffer_slice(&bytes), &value), "seed %u", seed);
        struct slice cut = {bytes.data, random_below(&random, bytes.size)};
        cr_assert_not(pack_read(&reader, cut, &value), "seed %u", seed);
        msgpack_pack_nil(&packer);
        cr_assert_not(pack_read(&reader, buffer_slice(&bytes), &value), "seed %u", seed);
    }
}

Test(pack, a_header_that_promises_too_much_is_refused_before_allocating) {
    cr_assert_not(pack_read(&reader, BYTES("\xdd\xff\xff\xff\xff"), &value));
    cr_assert_not(pack_read(&reader, BYTES("\xdf\x7f\xff\xff\xff\1\1"), &value));
    cr_assert_not(pack_read(&reader, BYTES("\xdb\xff\xff\xff\xffx"), &value));
    cr_assert_null(reader.zone);
}

Test(pack, the_unused_first_byte_is_refused) {
    cr_assert_not(pack_read(&reader, BYTES("\xc1"), &value));
}

static bool reads_at_depth(int depth) {
    msgpack_packer packer = pack_into(&bytes);
    bytes.size = 0;
    for (int i = 0; i < depth; i++) msgpack_pack_array(&packer, 1);
    msgpack_pack_nil(&packer);
    return pack_read(&reader, buffer_slice(&bytes), &value);
}

Test(pack, the_deepest_value_leaves_two_levels_for_a_report) {
    cr_assert(reads_at_depth(PACK_DEPTH_LIMIT + 2));
    cr_assert_not(reads_at_depth(1000));
}

Test(pack, a_datum_comes_back_as_it_was) {
    struct random random = {1};
    for (int i = 0; i < 5000; i++) {
        struct datum integer = {DATUM_INTEGER, .integer = random_integer(&random)};
        bytes.size = 0;
        datum_append(&bytes, &integer);
        struct datum copy = datum_of(buffer_slice(&bytes));
        cr_assert(copy.kind == DATUM_INTEGER && copy.integer == integer.integer);
    }
    bytes.size = 0;
    datum_append(&bytes, &(struct datum){DATUM_FLOAT, .real = 2});
    struct datum real = datum_of(buffer_slice(&bytes));
    cr_assert(real.kind == DATUM_FLOAT && real.real == 2);
    cr_assert_eq(datum_of(BYTES("\xa1x")).kind, DATUM_PACKED);
}
