#include "storage/survey.h"

#include "core/base/memory.h"
#include "storage/opened.h"

#include <sys/param.h>

enum { HEAD_BYTES = 4 << 10, BLOCK_BYTES = 256 << 10, WIDE_SAMPLE_BYTES = 32 };

struct format {
    const char *description;
    const char *remedy; /* A command that writes the lines to standard output. */
    size_t offset;
    struct slice signature;
};

// clang-format off
#define BYTES(literal) {(literal), sizeof(literal) - 1}
// clang-format on

/* Each signature is long enough that text does not begin with it by chance. */
static const struct format FORMATS[] = {
    {"UTF-32 text", "iconv -f UTF-32 -t UTF-8", 0, BYTES("\xff\xfe\0\0")},
    {"UTF-32 text", "iconv -f UTF-32 -t UTF-8", 0, BYTES("\0\0\xfe\xff")},
    {"UTF-16 text", "iconv -f UTF-16 -t UTF-8", 0, BYTES("\xff\xfe")},
    {"UTF-16 text", "iconv -f UTF-16 -t UTF-8", 0, BYTES("\xfe\xff")},
    {"compressed with gzip", "gzip -dc", 0, BYTES("\x1f\x8b\x08")},
    {"compressed with zstd", "zstd -dc", 0, BYTES("\x28\xb5\x2f\xfd")},
    {"compressed with xz", "xz -dc", 0, BYTES("\3757zXZ\0")},
    {"compressed with lz4", "lz4 -dc", 0, BYTES("\x04\x22\x4d\x18")},
    {"compressed with bzip2", "bzip2 -dc", 4, BYTES("1AY&SY")},
    {"a zip archive", "unzip -p", 0, BYTES("PK\3\4")},
    {"a 7z archive", "7z x -so", 0, BYTES("7z\xbc\xaf\x27\x1c")},
    {"a tar archive", "tar -xOf", 257, BYTES("ustar\00000")},
    {"a tar archive", "tar -xOf", 257, BYTES("ustar  \0")},
};

/* Latin text in UTF-16 has a NUL in every other byte, with or without a byte-order mark. */
static bool alternates_with_nul(struct slice head, size_t nul_parity) {
    if (head.size < WIDE_SAMPLE_BYTES) return false;
    for (size_t i = 0; i < WIDE_SAMPLE_BYTES; i++) {
        if ((head.data[i] == '\0') != (i % 2 == nul_parity)) return false;
    }
    return true;
}

static const struct format *recognise(struct slice head) {
    static const struct format UNMARKED[] = {
        {.description = "UTF-16 text", .remedy = "iconv -f UTF-16BE -t UTF-8"},
        {.description = "UTF-16 text", .remedy = "iconv -f UTF-16LE -t UTF-8"},
    };
    for (const struct format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++) {
        if (head.size > format->offset &&
            slice_starts_with(slice_after(head, format->offset), format->signature)) {
            return format;
        }
    }
    for (size_t parity = 0; parity < COUNT_OF(UNMARKED); parity++) {
        if (alternates_with_nul(head, parity)) return &UNMARKED[parity];
    }
    return NULL;
}

static bool check_format(const struct input_file *file, struct slice head, struct error *err) {
    const struct format *format = recognise(head);
    if (!format) return true;
    return error_set(
        err, "%s is %s, which darn does not read; pipe it in with `%s FILE | darn run JOB -`",
        file->name, format->description, format->remedy);
}

/* `block` holds the file's head. Reading stops at the first LF, which nearly always lies there. */
static bool detect_line_ends(struct opened *opened, struct buffer *block, struct input_file *file,
                             struct error *err) {
    file->ends_lines_with_cr = false;
    bool has_cr = false;
    for (uint64_t offset = block->size; block->size > 0; offset += block->size) {
        if (memchr(block->data, '\n', block->size)) return true;
        has_cr = has_cr || memchr(block->data, '\r', block->size);
        block->size = 0;
        size_t count = MIN(file->size - offset, BLOCK_BYTES);
        if (!opened_read(opened, offset, count, block, err)) return false;
    }
    file->ends_lines_with_cr = has_cr;
    return true;
}

bool survey_file(struct input_file *file, struct error *err) {
    struct opened opened;
    if (!opened_open(&opened, file, err)) return false;
    struct buffer block = {0};
    bool ok = opened_measure(&opened, file, err) &&
              opened_read(&opened, 0, MIN(file->size, HEAD_BYTES), &block, err) &&
              check_format(file, buffer_slice(&block), err) &&
              detect_line_ends(&opened, &block, file, err);
    buffer_free(&block);
    opened_close(&opened);
    return ok;
}
