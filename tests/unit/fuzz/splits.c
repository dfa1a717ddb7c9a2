#include "tests/unit/fuzz/splits.h"

#include "storage/input/plan.h"
#include "tests/unit/fuzz/fuzz.h"

#include <inttypes.h>
#include <xxhash.h>

enum { BLOCK_BYTES = 256 << 10, MOST_SPLITS = 24, FILLER_BYTES = 4096, PADDING_ODDS = 128 };

bool splits_make_file(struct slice *input, const char *filler, const struct input_shape *shape,
                      struct input_file *file) {
    /* Large files are slow. If a byte chose them, so would most inputs that descend from one. */
    if (XXH3_64bits(input->data, input->size) % PADDING_ODDS == 0) {
        struct buffer padded = {0};
        size_t room = BLOCK_BYTES - fuzz_choose(input, 256);
        while (padded.size < room) {
            size_t size = room - padded.size < 2 * FILLER_BYTES ? room - padded.size : FILLER_BYTES;
            buffer_format(&padded, "%*s", (int)size, filler);
        }
        buffer_append_slice(&padded, *input);
        *input = fuzz_keep(&padded);
    }
    const char *path = fuzz_write_file(*input);
    if (plan_survey_file("input", path, shape, &fuzz_arena, file, &fuzz_error))
        return !input_file_is_coded(file);
    REQUIRE(strstr(fuzz_error.message, "input"));
    return false;
}

struct reading {
    struct buffer texts, places;
    uint64_t line_count; /* Wanted or not. */
};

static void note_line(struct reading *reading, const struct input_file *file,
                      const struct line *line) {
    buffer_append_slice(&reading->texts, line->text);
    buffer_append_byte(&reading->texts, '\n');
    buffer_format(&reading->places, "%" PRIu64 "@%" PRIu64 ":%" PRIu64 " ", reading->line_count,
                  line->place.offset, file->kind == INPUT_CSV ? line->place.line : 0);
}

/* Skipping uses another scanner than reading does. */
static void check_skip(const struct split *split, const struct input_file *file,
                       struct slice contains, uint64_t count, struct place place) {
    struct lines *lines = lines_open(split, file, contains);
    struct line line;
    uint64_t filtered;
    REQUIRE(lines_skip(lines, count, &fuzz_error));
    REQUIRE(lines_next(lines, 1, &line, &filtered, &fuzz_error) == LINES_LINE);
    REQUIRE(line.place.offset == place.offset && line.place.line == place.line);
    lines_close(lines);
}

static void read_split(const struct split *split, const struct input_file *file,
                       struct slice contains, struct reading *reading) {
    struct lines *lines = lines_open(split, file, contains);
    uint64_t first = reading->line_count, last_wanted = 0, filtered, count;
    struct place last_place = {0};
    struct line line;
    enum lines_outcome outcome;
    while ((outcome = lines_next(lines, UINT64_MAX, &line, &filtered, &fuzz_error)) == LINES_LINE) {
        reading->line_count += filtered + 1;
        note_line(reading, file, &line);
        last_wanted = reading->line_count - first;
        last_place = line.place;
    }
    REQUIRE(outcome == LINES_END);
    lines_close(lines);
    reading->line_count += filtered;
    REQUIRE(lines_count(split, file, &count, &fuzz_error) && count == reading->line_count - first);
    if (last_wanted) check_skip(split, file, contains, last_wanted - 1, last_place);
}

static struct slice read_at(struct input_file *file, struct slice contains, uint64_t split_size,
                            struct slice *places) {
    struct input_plan plan = {.files = {file, 1, 1}};
    struct reading reading = {0};
    REQUIRE(plan_split_files(&plan, split_size, 0, &fuzz_arena, &fuzz_error));
    LIST_EACH (split, &plan.splits) read_split(split, file, contains, &reading);
    *places = fuzz_keep(&reading.places);
    return fuzz_keep(&reading.texts);
}

struct slice splits_read(struct input_file *file, struct slice contains, unsigned some_size) {
    struct slice places, other_places;
    struct slice texts = read_at(file, contains, UINT64_MAX, &places);
    uint64_t sizes[] = {file->size / MOST_SPLITS + 1 + some_size, file->size / 2 + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        REQUIRE_SAME(texts, read_at(file, contains, sizes[i], &other_places));
        REQUIRE_SAME(places, other_places);
    }
    return texts;
}
