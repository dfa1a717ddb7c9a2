/* Any message survives the wire, and so does whatever a damaged one is read as. */
#include "core/base/encoding/json.h"
#include "core/base/encoding/json/tape.h"
#include "core/net/messages.h"
#include "tests/unit/fuzz/fuzz.h"

static const struct kind {
    enum message_kind code;
    const struct schema *schema;
} KINDS[] = {
#define X(name, code, type) {MESSAGE_##name, &type##_schema},
    MESSAGES(X)
#undef X
};

static void make_struct(struct slice *input, const struct schema *schema, msgpack_packer *packer);

static void make_item(struct slice *input, const struct field *field, msgpack_packer *packer) {
    switch (field->type) {
    case FIELD_BOOLEAN:
        (fuzz_choose(input, 2) ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case FIELD_UINT32: msgpack_pack_uint32(packer, (uint32_t)fuzz_take_bits(input)); break;
    case FIELD_UINT64: msgpack_pack_uint64(packer, fuzz_take_bits(input)); break;
    case FIELD_INT64: msgpack_pack_int64(packer, (int64_t)fuzz_take_bits(input)); break;
    case FIELD_DOUBLE: msgpack_pack_double(packer, (double)fuzz_take_bits(input) / 3); break;
    case FIELD_TEXT:
        pack_string(packer,
                    slice_of_text(arena_copy(&fuzz_arena, fuzz_take_bytes(input, 40)).data));
        break;
    case FIELD_BYTES:
    case FIELD_PACKED: pack_string(packer, fuzz_take_bytes(input, 40)); break;
    case FIELD_STRUCT: make_struct(input, field->schema, packer); break;
    }
}

static void make_struct(struct slice *input, const struct schema *schema, msgpack_packer *packer) {
    msgpack_pack_map(packer, schema->field_count);
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        size_t count = field->is_list ? fuzz_choose(input, 3) : 1;
        pack_string(packer, slice_of_text(field->name));
        if (field->is_list) msgpack_pack_array(packer, count);
        while (count--) make_item(input, field, packer);
    }
}

/* The frame that its message is sent on as, or nothing if it is refused. */
static struct slice pass_on(const struct frame *frame) {
    struct buffer out = {0};
    void *message = message_borrow_any(frame, &fuzz_arena, &fuzz_error);
    if (message) message_append(&out, frame->kind, message);
    return fuzz_keep(&out);
}

static void check_frame(const struct frame *frame) {
    struct hello hello;
    hello_check(frame, "it", &fuzz_arena, &hello, &fuzz_error);
    struct slice sent = pass_on(frame);
    if (sent.size == 0) return;
    struct frame again;
    size_t size;
    REQUIRE(frame_parse(sent, &again, &size) == FRAME_WHOLE && size == sent.size);
    REQUIRE_SAME(sent, pass_on(&again));
}

static void check_stream(struct slice bytes) {
    struct frame frame, unused;
    size_t size, promised;
    while (frame_parse(bytes, &frame, &size) == FRAME_WHOLE) {
        struct buffer copy = {0};
        frame_append(&copy, &frame);
        REQUIRE_SAME(fuzz_keep(&copy), slice_at_most(bytes, size));
        struct slice start = fuzz_isolate(slice_at_most(bytes, size - 1));
        REQUIRE(frame_parse(start, &unused, &promised) == FRAME_PARTIAL && promised == size);
        frame.body = fuzz_isolate(frame.body);
        check_frame(&frame);
        bytes = slice_after(bytes, size);
    }
}

static void check_json(const struct kind *kind, const struct frame *frame) {
    static struct tape tape;
    struct buffer text = {0};
    json_append_struct(&text, kind->schema, message_borrow_any(frame, &fuzz_arena, &fuzz_error));
    REQUIRE(tape_parse(&tape, text.data, text.size));
    buffer_free(&text);
}

void fuzz_frames(struct slice input) {
    check_stream(input);

    const struct kind *kind = &KINDS[fuzz_choose(&input, COUNT_OF(KINDS))];
    uint64_t damage_place = fuzz_choose(&input, 256) * 256 + fuzz_choose(&input, 256);
    struct slice damage = fuzz_take_bytes(&input, 12);
    size_t lost_bytes = fuzz_choose(&input, 12);
    struct buffer body = {0};
    msgpack_packer packer = pack_into(&body);
    make_struct(&input, kind->schema, &packer);
    struct frame frame = {kind->code, fuzz_keep(&body)};
    struct slice sent = pass_on(&frame);
    REQUIRE(sent.size > 0);
    REQUIRE_SAME(slice_after(sent, FRAME_HEADER_BYTES), frame.body);
    check_json(kind, &frame);

    damage_place %= frame.body.size;
    buffer_append(&body, frame.body.data, damage_place);
    buffer_append_slice(&body, damage);
    if (damage_place + lost_bytes < frame.body.size)
        buffer_append_slice(&body, slice_after(frame.body, damage_place + lost_bytes));
    frame.body = fuzz_isolate(fuzz_keep(&body));
    check_frame(&frame);
}
