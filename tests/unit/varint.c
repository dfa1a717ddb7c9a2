#include "core/base/encoding/varint.h"

#include "tests/support/random.h"
#include "tests/unit/expect.h"

Test(varint, each_seven_bits_take_a_byte) {
    char room[VARINT_MAX_BYTES];
    for (int bytes = 1; bytes < VARINT_MAX_BYTES; bytes++) {
        uint64_t first_too_large = (uint64_t)1 << (7 * bytes);
        cr_assert_eq(varint_put(room, first_too_large - 1) - room, bytes);
        cr_assert_eq(varint_put(room, first_too_large) - room, bytes + 1);
    }
    cr_assert_eq(varint_put(room, UINT64_MAX) - room, VARINT_MAX_BYTES);
}

Test(varint, numbers_come_back_in_order) {
    struct random writer = {1};
    struct random reader = writer;
    struct buffer bytes = {0};
    for (int i = 0; i < 5000; i++)
        varint_append(&bytes, varint_from_signed(random_integer(&writer)));
    struct slice rest = buffer_slice(&bytes);
    for (int i = 0; i < 5000; i++) {
        uint64_t number;
        cr_assert(varint_take(&rest, &number));
        cr_assert_eq(varint_to_signed(number), random_integer(&reader));
    }
    cr_assert_eq(rest.size, 0);
    buffer_free(&bytes);
}

Test(varint, small_negative_numbers_stay_small) {
    cr_assert_eq(varint_from_signed(-1), 1);
    cr_assert_eq(varint_from_signed(1), 2);
    cr_assert_eq(varint_from_signed(INT64_MIN), UINT64_MAX);
    cr_assert_eq(varint_to_signed(UINT64_MAX), INT64_MIN);
}

Test(varint, a_cut_or_endless_number_is_refused) {
    uint64_t number;
    struct slice cut = BYTES("\x80\x80");
    struct slice endless = BYTES("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01");
    cr_assert_not(varint_take(&cut, &number));
    cr_assert_not(varint_take(&endless, &number));
    cr_assert_not(varint_take(&(struct slice){0}, &number));
}

Test(varint, a_sized_piece_must_be_whole) {
    struct buffer bytes = {0};
    varint_append_sized(&bytes, BYTES("a\0c"));
    struct slice whole = buffer_slice(&bytes);
    struct slice cut = slice_at_most(whole, whole.size - 1);
    struct slice piece = {0};
    cr_assert_not(varint_take_sized(&cut, &piece));
    cr_assert(varint_take_sized(&whole, &piece));
    cr_assert(slice_equal(piece, BYTES("a\0c")));
    cr_assert_eq(whole.size, 0);
    buffer_free(&bytes);
}
