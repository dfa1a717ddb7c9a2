#include "core/base/encoding/json_fit.h"

#include "core/base/text.h"

#include <math.h>

static bool is_utf8(struct slice text) {
    while (text.size > 0) {
        size_t size = (uint8_t)text.data[0] < 0x80 ? 1 : text_character_bytes(text);
        if (size == 0) return false;
        text = slice_after(text, size);
    }
    return true;
}

enum json_fit json_fit_of(const msgpack_object *value) {
    enum json_fit fit = JSON_FITS;
    switch (value->type) {
    case MSGPACK_OBJECT_FLOAT64: return isfinite(value->via.f64) ? JSON_FITS : JSON_NOT_FINITE;
    case MSGPACK_OBJECT_STR: return is_utf8(pack_string_of(value)) ? JSON_FITS : JSON_NOT_UTF8;
    case MSGPACK_OBJECT_ARRAY:
        for (size_t i = 0; !fit && i < value->via.array.size; i++) {
            fit = json_fit_of(&value->via.array.ptr[i]);
        }
        return fit;
    case MSGPACK_OBJECT_MAP:
        for (size_t i = 0; !fit && i < value->via.map.size; i++) {
            fit = json_fit_of(&value->via.map.ptr[i].key);
            if (!fit) fit = json_fit_of(&value->via.map.ptr[i].val);
        }
        return fit;
    default: return JSON_FITS;
    }
}
