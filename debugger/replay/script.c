#include "debugger/replay/script.h"

DEFINE_SCHEMA(order, FIELD(order, gait), FIELD_STRUCT_OF(order, probe, probe),
              FIELD_LIST_OF(order, breakpoints, breakpoint));

DEFINE_SCHEMA(answer, FIELD_STRUCT_OF(answer, standpoint, standpoint),
              FIELD_STRUCT_OF(answer, sight, sight), FIELD(answer, deeds),
              FIELD(answer, omitted_deeds));

/* Both ends are one program, so these travel as plain bytes and stay out of the protocol. */
bool script_send(struct channel *channel, const struct schema *schema, const void *value,
                 struct error *err) {
    struct buffer body = {0};
    schema_encode(schema, value, &body);
    bool ok = channel_send(channel, MESSAGE_BYTES, &(struct read_reply){buffer_slice(&body)}, err);
    buffer_free(&body);
    return ok;
}

bool script_receive(struct channel *channel, const struct schema *schema, struct arena *arena,
                    void *value, struct error *err) {
    struct frame frame;
    struct read_reply body;
    if (!channel_receive(channel, &frame, err)) return false;
    if (frame.kind != MESSAGE_BYTES) return error_set(err, "the replay sent a damaged frame");
    return message_borrow(&frame, arena, &body, err) &&
           schema_decode(schema, body.bytes, arena, value, err);
}
