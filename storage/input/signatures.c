#include "storage/input/signatures.h"

#include "core/base/memory.h"

enum { WIDE_SAMPLE_BYTES = 32, SHORTEST_TEXT_BYTES = 4 };

struct format {
    const char *description;
    const char *remedy; /* For text its encoding, and otherwise a command that unpacks it. */
    size_t offset;
    struct slice signature;
};

// clang-format off
#define BYTES(literal) {(literal), sizeof(literal) - 1}
// clang-format on

static const char WIDE_TEXT[] = "text";
static const char TWICE[] = "compressed twice";

/* Each signature is long enough that text does not begin with it by chance. */
static const struct format FORMATS[] = {
    {WIDE_TEXT, "UTF-32", 0, BYTES("\xff\xfe\0\0")},
    {WIDE_TEXT, "UTF-32", 0, BYTES("\0\0\xfe\xff")},
    {WIDE_TEXT, "UTF-16", 0, BYTES("\xff\xfe")},
    {WIDE_TEXT, "UTF-16", 0, BYTES("\xfe\xff")},
    {TWICE, NULL, 0, BYTES("\x1f\x8b\x08")},
    {TWICE, NULL, 0, BYTES("\x28\xb5\x2f\xfd")},
    {TWICE, NULL, 0, BYTES("\3757zXZ\0")},
    {"compressed with lz4", "lz4 -dc", 0, BYTES("\x04\x22\x4d\x18")},
    {TWICE, NULL, 4, BYTES("1AY&SY")},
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
        {.description = WIDE_TEXT, .remedy = "UTF-16BE"},
        {.description = WIDE_TEXT, .remedy = "UTF-16LE"},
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

bool signature_check_is_text(struct slice head, const struct input_file *file, struct error *err) {
    const struct format *format = recognise(head);
    if (!format) return true;
    if (format->description == WIDE_TEXT) {
        return error_set(err,
                         "%s is %s text; give the job's input that encoding, as in "
                         "darn.%s{encoding = \"%s\"}",
                         file->name, format->remedy,
                         file->kind == INPUT_CSV     ? "csv"
                         : file->kind == INPUT_JSONL ? "jsonl"
                                                     : "lines",
                         format->remedy);
    }
    if (format->description == TWICE) {
        return error_set(err, "%s is compressed twice; decompress it once first", file->name);
    }
    return error_set(
        err, "%s is %s, which darn does not read; pipe it in with `%s FILE | darn run JOB -`",
        file->name, format->description, format->remedy);
}

/* "BZh" could begin a line of text, so what follows must fit too, as far as there is any. */
static bool is_bzip2(struct slice head) {
    static const struct slice BLOCK = BYTES("1AY&SY"), END = BYTES("\x17\x72\x45\x38\x50\x90");
    if (head.size < 4 || memcmp(head.data, "BZh", 3) != 0) return false;
    struct slice rest = slice_at_most(slice_after(head, 4), BLOCK.size);
    return head.data[3] >= '1' && head.data[3] <= '9' &&
           (slice_starts_with(BLOCK, rest) || slice_starts_with(END, rest));
}

/* A file may begin with a frame that is to be skipped, as those of pzstd do. */
static bool is_zstd(struct slice head) {
    return slice_starts_with(head, (struct slice)BYTES("\x28\xb5\x2f\xfd")) ||
           (head.size >= 4 && (head.data[0] & 0xf0) == 0x50 &&
            memcmp(head.data + 1, "\x2a\x4d\x18", 3) == 0);
}

static enum compression compression_of(struct slice head) {
    if (slice_starts_with(head, (struct slice)BYTES("\x1f\x8b"))) return COMPRESSION_GZIP;
    if (slice_starts_with(head, (struct slice)BYTES("\3757zX"))) return COMPRESSION_XZ;
    if (is_zstd(head)) return COMPRESSION_ZSTD;
    return is_bzip2(head) ? COMPRESSION_BZIP2 : COMPRESSION_NONE;
}

static bool is_named_as_compressed(const char *name) {
    static const char *const ENDINGS[] = {".gz", ".zst", ".xz", ".bz2"};
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < COUNT_OF(ENDINGS); i++) {
        if (strcmp(ending, ENDINGS[i]) == 0) return true;
    }
    return false;
}

static bool looks_like_text(struct slice head) {
    for (size_t i = 0; i < head.size; i++) {
        if ((uint8_t)head.data[i] < '\a') return false;
    }
    return head.size >= SHORTEST_TEXT_BYTES || (head.size > 0 && head.data[head.size - 1] == '\n');
}

bool signature_find_compression(struct slice head, struct input_file *file, struct error *err) {
    file->compression = compression_of(head);
    return file->compression || !is_named_as_compressed(file->name) || looks_like_text(head) ||
           error_set(err, "%s is truncated or damaged at its start; replace it with a sound copy",
                     file->name);
}
