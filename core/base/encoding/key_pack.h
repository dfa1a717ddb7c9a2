/* From a key's encoding to that of a value. */
#pragma once

#include "core/base/encoding/key.h"

/* Appends the MessagePack of a key that is not absent. */
void key_pack(struct slice key, struct buffer *scratch, struct buffer *out);
