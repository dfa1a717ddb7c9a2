/* From files or items to splits and partitions. */
#include "storage/input/plan.h"

#include "core/base/text.h"
#include "core/model/chunk.h"
#include "storage/fs/filesystem.h"
#include "storage/input/lines.h"

#include <sys/param.h>

enum {
    USUAL_SPLIT_COUNT = 16,
    MOST_DEFAULT_SPLITS = 4096,
    MOST_FILES_IN_SPLIT = 1024,
    FEWEST_DEFAULT_PARTITIONS = 8,
    MOST_DEFAULT_PARTITIONS = 256,
    LARGEST_WHOLE_CSV_BYTES = 1 << 30,
};

/* The defaults, in bytes or in items. */
struct scale {
    uint64_t smallest_split;
    uint64_t largest_split;
    uint64_t per_partition;
};

static const struct scale BYTES = {1 << 10, 16 << 20, 64 << 20};
static const struct scale ITEMS = {1, 2000000, 4000000};

static uint64_t divide_up(uint64_t total, uint64_t size) {
    return total / size + (total % size != 0);
}

static uint64_t default_split_size(uint64_t total, const struct scale *scale) {
    uint64_t size = divide_up(total, USUAL_SPLIT_COUNT);
    size = MIN(MAX(size, scale->smallest_split), scale->largest_split);
    return MAX(size, divide_up(total, MOST_DEFAULT_SPLITS));
}

static bool choose_partitions(struct input_plan *plan, uint32_t asked, uint64_t total,
                              const struct scale *scale, struct error *err) {
    if (asked > PLAN_PARTITION_LIMIT) {
        return error_set(err, "%s partitions are too many; ask for at most %s",
                         text_count(asked).text, text_count(PLAN_PARTITION_LIMIT).text);
    }
    uint64_t usual = FEWEST_DEFAULT_PARTITIONS + total / scale->per_partition;
    plan->partition_count = asked ? asked : (uint32_t)MIN(usual, MOST_DEFAULT_PARTITIONS);
    return true;
}

/* Empty input gets one split, so that every phase has a task and needs no special case. */
static bool allocate_splits(struct input_plan *plan, uint64_t count, uint64_t split_size,
                            struct arena *arena, struct error *err) {
    if (count > PLAN_SPLIT_LIMIT) {
        return error_set(err,
                         "a split size of %s makes %s splits, and the limit is %s; raise "
                         "--split-size",
                         text_count(split_size).text, text_count(count).text,
                         text_count(PLAN_SPLIT_LIMIT).text);
    }
    count = MAX(count, 1);
    plan->splits =
        (struct split_list){arena_zeroed(arena, count, sizeof(struct split)), count, count};
    plan->splits.items[0].part_count = 1;
    return true;
}

static void write_parts(struct split *splits, struct split whole, uint64_t part_count) {
    for (uint32_t part = 0; part < part_count; part++) {
        splits[part] = whole;
        splits[part].part = part;
        splits[part].part_count = (uint32_t)part_count;
    }
}

static bool continues_input(const struct input_file_list *files, uint32_t index) {
    return index > 0 && strcmp(files->items[index].input, files->items[index - 1].input) == 0;
}

/* Only reading a CSV file from its start shows where it can be cut. So a remote one stays whole if
 * it has no more than `whole_bytes`. */
static bool stays_whole(const struct input_file *file, uint64_t whole_bytes) {
    return input_file_is_coded(file) || (file->kind == INPUT_CSV && file->size <= whole_bytes &&
                                         filesystem_is_remote(file->path));
}

/* Returns the number of splits, and writes them unless `splits` is NULL. */
static uint64_t divide_files(const struct input_file_list *files, uint64_t split_size,
                             uint64_t whole_bytes, struct split *splits) {
    uint64_t count = 0;
    for (uint32_t next = 0; next < files->count;) {
        struct split group = {.first_file = next, .file_count = 1};
        bool is_coded = input_file_is_coded(&files->items[next]);
        uint64_t bytes = files->items[next++].size;
        while (!is_coded && next < files->count && group.file_count < MOST_FILES_IN_SPLIT &&
               continues_input(files, next) && !input_file_is_coded(&files->items[next]) &&
               bytes + files->items[next].size <= split_size) {
            bytes += files->items[next++].size;
            group.file_count++;
        }
        uint64_t part_count = stays_whole(&files->items[group.first_file], whole_bytes)
                                  ? 1
                                  : MAX(divide_up(bytes, split_size), 1);
        if (splits) write_parts(splits + count, group, part_count);
        count += part_count;
    }
    return count;
}

bool plan_place_parts(const struct input_file *file, struct split *parts, struct error *err) {
    uint32_t count = parts->part_count;
    if (file->kind != INPUT_CSV || count == 1 || input_file_is_coded(file)) return true;
    struct split whole = {.file_count = 1, .part_count = 1};
    struct lines *lines = lines_open(&whole, file, (struct slice){0});
    bool ok = true;
    for (uint32_t part = 0; ok && part < count; part++) {
        struct place start = {0};
        ok = lines_pass_to(lines, split_boundary(file->size, part, count), &start, err);
        parts[part].start_offset = start.offset;
        parts[part].start_line = start.line;
        parts[part].end_offset = file->size;
        if (part > 0) parts[part - 1].end_offset = start.offset;
    }
    lines_close(lines);
    return ok;
}

bool plan_split_files(struct input_plan *plan, uint64_t split_size, uint32_t partition_count,
                      struct arena *arena, struct error *err) {
    const struct input_file_list *files = &plan->files;
    uint64_t total = 0;
    LIST_EACH (file, &plan->files) total += file->size;
    uint64_t whole_bytes =
        split_size ? 0 : MIN(2 * total / USUAL_SPLIT_COUNT, LARGEST_WHOLE_CSV_BYTES);
    if (split_size == 0) {
        split_size = default_split_size(total, &BYTES);
        /* Files rarely fill their splits, so the total alone understates the count. */
        while (split_size < total &&
               divide_files(files, split_size, whole_bytes, NULL) > MOST_DEFAULT_SPLITS) {
            split_size += split_size / 8;
        }
    }
    if (!choose_partitions(plan, partition_count, total, &BYTES, err) ||
        !allocate_splits(plan, divide_files(files, split_size, whole_bytes, NULL), split_size,
                         arena, err)) {
        return false;
    }
    divide_files(files, split_size, whole_bytes, plan->splits.items);
    LIST_EACH (split, &plan->splits) {
        bool starts_file = split->part == 0 && split->file_count > 0;
        if (starts_file && !plan_place_parts(&files->items[split->first_file], split, err))
            return false;
    }
    return true;
}

bool plan_split_items(struct input_plan *plan, uint64_t item_count, uint64_t split_size,
                      uint32_t partition_count, struct arena *arena, struct error *err) {
    const uint64_t most_in_split = (uint64_t)1 << POSITION_RECORD_BITS;
    if (split_size == 0) split_size = default_split_size(item_count, &ITEMS);
    if (MIN(split_size, item_count) > most_in_split) {
        return error_set(err,
                         "%s items would put over %s in one split; use fewer items or a "
                         "smaller --split-size",
                         text_count(item_count).text, text_count(most_in_split).text);
    }
    uint64_t count = divide_up(item_count, split_size);
    if (!choose_partitions(plan, partition_count, item_count, &ITEMS, err) ||
        !allocate_splits(plan, count, split_size, arena, err)) {
        return false;
    }
    write_parts(plan->splits.items, (struct split){0}, count);
    return true;
}

void plan_split_sample(struct input_plan *plan, uint64_t record_count, uint32_t partition_count,
                       struct arena *arena) {
    struct split split = {.part_count = 1, .record_limit = record_count};
    plan->partition_count = partition_count ? partition_count : FEWEST_DEFAULT_PARTITIONS;
    plan->splits = (struct split_list){0};
    LIST_PUSH_IN(arena, &plan->splits, split);
    for (uint32_t index = 0; index < plan->files.count; index++) {
        split.first_file = index;
        if (index > 0 && !continues_input(&plan->files, index)) {
            LIST_PUSH_IN(arena, &plan->splits, split);
        }
        plan->splits.items[plan->splits.count - 1].file_count++;
    }
}
