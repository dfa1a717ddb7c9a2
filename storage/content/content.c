#include "storage/content/content.h"

#include "core/base/text.h"

#include <errno.h>
#include <sys/param.h>

enum { PIECE_BYTES = 64 << 10 };

static bool open_decompressor(struct content *content, struct error *err) {
    struct packed_feed *feed = &content->feed;
    switch (content->opened.file->compression) {
    case COMPRESSION_NONE: return true;
    case COMPRESSION_GZIP: content->decompressor = decompressor_of_gzip(feed); break;
    case COMPRESSION_ZSTD: content->decompressor = decompressor_of_zstd(feed); break;
    default: content->decompressor = decompressor_of_libarchive(feed, err);
    }
    return content->decompressor != NULL;
}

static bool open_converter(struct content *content, struct error *err) {
    const struct input_file *file = content->opened.file;
    if (file->encoding.size == 0) return true;
    struct buffer name = {0};
    buffer_append_slice(&name, file->encoding);
    iconv_t converter = iconv_open("UTF-8", buffer_text(&name));
    if ((intptr_t)converter == -1) {
        error_format(err, "cannot read %s: there is no encoding '%s'; `iconv -l` lists them",
                     file->name, name.data);
    } else {
        content->converter = converter;
    }
    buffer_free(&name);
    return content->converter != NULL;
}

bool content_open(struct content *content, const struct input_file *file, uint64_t offset,
                  struct error *err) {
    struct opened opened;
    *content = (struct content){0};
    return opened_open(&opened, file, err) && content_take_over(content, opened, offset, err);
}

bool content_take_over(struct content *content, struct opened opened, uint64_t offset,
                       struct error *err) {
    *content =
        (struct content){.opened = opened, .feed = {.opened = &content->opened, .offset = offset}};
    if (open_converter(content, err) && open_decompressor(content, err)) return true;
    content_close(content);
    return false;
}

void content_close(struct content *content) {
    if (content->decompressor) content->decompressor->close(content->decompressor);
    if (content->converter) iconv_close(content->converter);
    buffer_free(&content->feed.block);
    buffer_free(&content->unconverted);
    opened_close(&content->opened);
    *content = (struct content){0};
}

/* Appends at most `count` bytes, as they are before conversion. */
static bool unpack(struct content *content, size_t count, struct buffer *out, struct error *err) {
    struct decompressor *decompressor = content->decompressor;
    if (decompressor) {
        return decompressor->read(decompressor, count, out, &content->is_unpacked, err);
    }
    struct packed_feed *feed = &content->feed;
    uint64_t size = content->opened.file->size;
    count = MIN(count, size - feed->offset);
    if (!opened_read_verified(&content->opened, feed->offset, count, out, err)) return false;
    feed->offset += count;
    content->is_unpacked = feed->offset == size;
    return true;
}

static bool fail_to_convert(const struct content *content, struct error *err) {
    const struct input_file *file = content->opened.file;
    return error_set(err,
                     "%s is not %.*s text at byte %s; mend the file, or correct the job's "
                     "'encoding'",
                     file->name, (int)file->encoding.size, file->encoding.data,
                     text_count(content->converted_bytes + 1).text);
}

/* With `from` NULL, it gives out what the converter holds back. Returns 0 or iconv's errno. */
static int convert(iconv_t converter, char **from, size_t *left, struct buffer *out) {
    for (;;) {
        size_t room = PIECE_BYTES;
        char *to = buffer_reserve(out, room);
        int failure = iconv(converter, from, left, &to, &room) == (size_t)-1 ? errno : 0;
        out->size += PIECE_BYTES - room;
        if (failure != E2BIG) return failure;
    }
}

static bool unpack_and_convert(struct content *content, struct buffer *out, struct error *err) {
    struct buffer *source = &content->unconverted;
    if (!unpack(content, PIECE_BYTES, source, err)) return false;
    char *from = source->data;
    size_t left = source->size;
    int failure = left ? convert(content->converter, &from, &left, out) : 0;
    content->converted_bytes += source->size - left;
    buffer_consume(source, source->size - left);
    if (!failure && content->is_unpacked) failure = convert(content->converter, NULL, NULL, out);
    bool awaits_rest_of_character = failure == EINVAL && !content->is_unpacked;
    return !failure || awaits_rest_of_character || fail_to_convert(content, err);
}

bool content_read(struct content *content, size_t count, struct buffer *out, struct error *err) {
    for (size_t goal = out->size + count; out->size < goal && !content->is_over;) {
        bool ok = content->converter ? unpack_and_convert(content, out, err)
                                     : unpack(content, goal - out->size, out, err);
        if (!ok) return false;
        content->is_over = content->is_unpacked;
    }
    return true;
}

bool content_check(const struct input_file *file, struct error *err) {
    struct content content;
    if (!content_open(&content, file, 0, err)) return false;
    content.opened.reader->expected_end = file->size;
    struct buffer passed = {0};
    bool ok = true;
    for (; ok && !content.is_over; passed.size = 0) {
        ok = content_read(&content, PIECE_BYTES, &passed, err);
    }
    buffer_free(&passed);
    content_close(&content);
    return ok;
}
