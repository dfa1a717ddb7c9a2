#include "lua/library/fields.h"

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A loop over bytes mispredicts at the end of every field. So a window of text is first turned into
 * a mask with a bit for each byte of a field, and the fields are read off the mask's edges. */
enum { WINDOW_BYTES = 64, LANE_BYTES = 16 };

static bool is_space(char byte) {
    return byte == ' ' || (uint8_t)(byte - '\t') <= '\r' - '\t';
}

static uint64_t mask_by_bytes(const char *text, size_t size) {
    uint64_t mask = 0;
    for (size_t i = 0; i < size; i++) mask |= (uint64_t)!is_space(text[i]) << i;
    return mask;
}

static uint64_t mask_of_lane(const char *text) {
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)text);
    __m128i from_tab = _mm_sub_epi8(bytes, _mm_set1_epi8('\t'));
    __m128i controls = _mm_cmpeq_epi8(_mm_min_epu8(from_tab, _mm_set1_epi8('\r' - '\t')), from_tab);
    __m128i blanks = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(' '));
    return (uint16_t)~_mm_movemask_epi8(_mm_or_si128(controls, blanks));
#else
    return mask_by_bytes(text, LANE_BYTES);
#endif
}

/* The mask of the window at `offset`. Lanes that would pass the end of `text` are moved back to end
 * with it, and their surplus bits shifted out. */
static uint64_t mask_of_window(struct slice text, size_t offset) {
    if (text.size < LANE_BYTES) return mask_by_bytes(text.data, text.size);
    size_t last = text.size - LANE_BYTES;
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < WINDOW_BYTES; lane += LANE_BYTES) {
        size_t wanted = offset + lane;
        size_t start = wanted < last ? wanted : last;
        mask |= mask_of_lane(text.data + start) >> (wanted - start) << lane;
    }
    return mask;
}

static size_t cut_at_spaces(struct field_cutter *cutter, struct slice *fields) {
    struct slice text = cutter->rest;
    size_t started = 0;
    size_t ended = 0;
    uint64_t carry = 0; /* 1 if the window before ended inside a field. */
    size_t offset = 0;
    for (; offset < text.size && started + WINDOW_BYTES / 2 <= FIELD_BATCH;
         offset += WINDOW_BYTES) {
        const char *window = text.data + offset;
        uint64_t mask = mask_of_window(text, offset);
        uint64_t before = mask << 1 | carry;
        carry = mask >> (WINDOW_BYTES - 1);
        for (uint64_t starts = mask & ~before; starts; starts &= starts - 1) {
            fields[started++].data = window + __builtin_ctzll(starts);
        }
        for (uint64_t ends = ~mask & before; ends; ends &= ends - 1, ended++) {
            fields[ended].size = (size_t)(window + __builtin_ctzll(ends) - fields[ended].data);
        }
    }
    cutter->is_finished = offset >= text.size;
    size_t resume = ended < started ? (size_t)(fields[ended].data - text.data) : offset;
    if (!cutter->is_finished) {
        cutter->rest = slice_after(text, resume);
    } else if (ended < started) {
        fields[ended++].size = text.size - resume;
    }
    return ended;
}

static size_t cut_at_separators(struct field_cutter *cutter, struct slice *fields) {
    struct slice rest = cutter->rest;
    struct slice separator = cutter->separator;
    size_t count = 0;
    while (count < FIELD_BATCH) {
        const char *found = separator.size == 1
                                ? memchr(rest.data, *separator.data, rest.size)
                                : memmem(rest.data, rest.size, separator.data, separator.size);
        if (!found) {
            fields[count++] = rest;
            cutter->is_finished = true;
            break;
        }
        size_t size = (size_t)(found - rest.data);
        fields[count++] = (struct slice){rest.data, size};
        rest = slice_after(rest, size + separator.size);
    }
    cutter->rest = rest;
    return count;
}

size_t fields_cut(struct field_cutter *cutter, struct slice fields[FIELD_BATCH]) {
    return cutter->separator.size ? cut_at_separators(cutter, fields)
                                  : cut_at_spaces(cutter, fields);
}
