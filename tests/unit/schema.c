#include "core/base/encoding/schema.h"

#include "core/base/encoding/json.h"
#include "tests/unit/expect.h"

struct pet {
    const char *name;
    uint32_t legs;
};
DEFINE_LIST(pet_list, struct pet);
DEFINE_SCHEMA(pet, FIELD(pet, name), FIELD(pet, legs));

struct owner {
    const char *name;
    bool is_home;
    uint64_t savings;
    int64_t debt;
    double height;
    struct slice photo;
    struct packed extra;
    struct pet favourite;
    struct pet_list pets;
    struct text_list aliases;
};
DEFINE_SCHEMA(owner, FIELD(owner, name), FIELD(owner, is_home), FIELD(owner, savings),
              FIELD(owner, debt), FIELD(owner, height), FIELD(owner, photo), FIELD(owner, extra),
              FIELD_STRUCT_OF(owner, favourite, pet), FIELD_LIST_OF(owner, pets, pet),
              FIELD_LIST(owner, aliases));

static const struct owner ADA = {
    .name = "Ada",
    .is_home = true,
    .savings = UINT64_MAX,
    .debt = INT64_MIN,
    .height = 2,
    .photo = {"a\0b", 3},
    .extra = {{"\x92\1\xc3", 3}},
    .favourite = {"Rex", 4},
    .pets = {(struct pet[]){{"Rex", 4}, {NULL, 0}}, 2, 2},
    .aliases = {(const char *[]){"A"}, 1, 1},
};
static const char ADA_JSON[] =
    "{\"name\":\"Ada\",\"is_home\":true,\"savings\":18446744073709551615,"
    "\"debt\":-9223372036854775808,\"height\":2.0,\"photo\":\"a\\u0000b\",\"extra\":[1,true],"
    "\"favourite\":{\"name\":\"Rex\",\"legs\":4},"
    "\"pets\":[{\"name\":\"Rex\",\"legs\":4},{\"name\":\"\",\"legs\":0}],\"aliases\":[\"A\"]}";

static struct arena arena;
static struct buffer bytes;
static struct error err;
static struct owner owner;

static void release(void) {
    arena_free(&arena);
    buffer_free(&bytes);
}

TestSuite(schema, .fini = release);

static void expect_ada(const struct owner *actual) {
    struct buffer json = {0};
    json_append_struct(&json, &owner_schema, actual);
    expect_buffer(&json, ADA_JSON);
}

static bool decode(struct slice encoded) {
    return schema_decode(&owner_schema, encoded, &arena, &owner, &err);
}

Test(schema, a_struct_shows_as_json_with_its_fields_in_order) {
    expect_ada(&ADA);
}

Test(schema, a_decoded_struct_outlives_its_bytes) {
    schema_encode(&owner_schema, &ADA, &bytes);
    expect_success(decode(buffer_slice(&bytes)), &err);
    buffer_free(&bytes);
    expect_ada(&owner);
}

Test(schema, borrowed_bytes_point_into_the_message) {
    schema_encode(&owner_schema, &ADA, &bytes);
    expect_success(
        schema_decode_borrowing(&owner_schema, buffer_slice(&bytes), &arena, &owner, &err), &err);
    cr_assert_eq(owner.photo.data, memmem(bytes.data, bytes.size, "a\0b", 3));
}

Test(schema, a_struct_can_be_copied_onto_itself) {
    owner = ADA;
    schema_copy(&owner_schema, &owner, &arena, &owner);
    cr_assert_neq(owner.pets.items, ADA.pets.items);
    expect_ada(&owner);
}

Test(schema, a_decoded_list_can_grow) {
    schema_copy(&owner_schema, &ADA, &arena, &owner);
    LIST_PUSH_IN(&arena, &owner.aliases, "B");
    expect_text(owner.aliases.items[0], "A");
    expect_text(owner.aliases.items[1], "B");
}

Test(schema, unknown_fields_are_passed_over_and_missing_ones_are_empty) {
    schema_encode(&pet_schema, &ADA.favourite, &bytes);
    owner = ADA;
    expect_success(decode(buffer_slice(&bytes)), &err);
    expect_text(owner.name, "Rex");
    expect_text(owner.favourite.name, "");
    cr_assert(owner.savings == 0 && owner.pets.count == 0 && owner.extra.bytes.size == 0);
}

Test(schema, a_wrong_type_or_range_names_its_field) {
    expect_failure(decode(BYTES("\x81\xa4name\1")), &err, "malformed owner (at name)");
    expect_failure(decode(BYTES("\x81\xa7savings\xff")), &err, "(at savings)");
    expect_failure(decode(BYTES("\x81\244debt\xcf\x80\0\0\0\0\0\0\0")), &err, "(at debt)");
    expect_failure(decode(BYTES("\x81\xa4pets\x80")), &err, "(at pets)");
    expect_failure(decode(BYTES("\x81\xa4pets\x91\x81\xa4legs\xcf\0\0\0\1\0\0\0\0")), &err,
                   "(at legs)");
    expect_failure(decode(BYTES("\x90")), &err, "(at its start)");
}

Test(schema, every_cut_message_is_refused) {
    schema_encode(&owner_schema, &ADA, &bytes);
    for (size_t size = 0; size < bytes.size; size++) {
        expect_failure(decode((struct slice){bytes.data, size}), &err, "malformed owner");
    }
}
