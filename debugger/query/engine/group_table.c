#include "debugger/query/engine/group_table.h"

#include "core/base/exact_sum.h"
#include "core/base/memory.h"

DEFINE_LIST(float_list, double);

struct total {
    int64_t count; /* Of the values that were not null. */
    union {
        struct {
            __int128 whole;          /* The sum of the integers, */
            struct float_list parts; /* and a few floats whose exact sum is that of all floats. */
        };
        struct {
            struct value extreme;
            char *text; /* Its bytes. In an arena, they would pile up as a maximum rises. */
        };
    };
};

static bool is_sum(enum aggregate_kind kind) {
    return kind == AGGREGATE_SUM || kind == AGGREGATE_AVG;
}

static bool is_extreme(enum aggregate_kind kind) {
    return kind == AGGREGATE_MIN || kind == AGGREGATE_MAX;
}

struct group_table group_table_make(const struct rule *rule, struct row_memory *memory) {
    struct group_table groups = {.rule = rule, .keys = {.width = 1, .memory = memory}};
    LIST_EACH (kind, &rule->aggregates) {
        groups.total_count += *kind != AGGREGATE_NONE;
        groups.keys.width += *kind == AGGREGATE_NONE;
    }
    return groups;
}

static void recount_bytes(struct group_table *groups, size_t before, size_t after) {
    groups->total_bytes += after - before;
    groups->keys.memory->row_bytes += after - before;
}

void group_table_free(struct group_table *groups) {
    struct total *total = groups->totals;
    for (size_t group = 0; group < groups->keys.count; group++) {
        LIST_EACH (kind, &groups->rule->aggregates) {
            if (is_extreme(*kind)) free(total->text);
            if (is_sum(*kind)) LIST_FREE(&total->parts);
            total += *kind != AGGREGATE_NONE;
        }
    }
    free(groups->totals);
    groups->totals = NULL;
    groups->capacity = 0;
    recount_bytes(groups, groups->total_bytes, 0);
    row_table_free(&groups->keys);
}

static struct total *totals_of(struct group_table *groups, const struct value *key) {
    struct row_table *keys = &groups->keys;
    if ((keys->count && value_rows_equal(row_table_row(keys, groups->latest), key, keys->width)) ||
        !row_table_add(keys, key, &groups->latest))
        return groups->totals + groups->latest * groups->total_count;
    size_t bytes = groups->total_count * sizeof *groups->totals;
    if (groups->latest == groups->capacity) {
        groups->capacity = keys->capacity;
        groups->totals = memory_resize(groups->totals, groups->capacity, bytes);
    }
    recount_bytes(groups, 0, bytes);
    return memset(groups->totals + groups->latest * groups->total_count, 0, bytes);
}

static void keep_extreme(struct group_table *groups, enum aggregate_kind kind, struct total *total,
                         struct value value) {
    int order = value_compare(value, total->extreme);
    if (total->count && (kind == AGGREGATE_MIN ? order >= 0 : order <= 0)) return;
    recount_bytes(groups, total->extreme.size, value.size);
    total->extreme = value;
    if (value.kind != VALUE_STRING || value.is_kept) return;
    total->text = memory_resize(total->text, value.size, 1);
    total->extreme.data = memcpy(total->text, value.data, value.size);
}

/* What each addition rounds away becomes a smaller part (Shewchuk's method), so the order of rows
 * and nodes cannot change a sum. An `exact_sum` for each group would take ten times the memory. */
static void add_float(struct group_table *groups, struct float_list *parts, double number) {
    size_t kept = 0, capacity = parts->capacity;
    LIST_EACH (part, parts) {
        double sum = number + *part;
        double lost = fabs(number) < fabs(*part) ? number - (sum - *part) : *part - (sum - number);
        if (isfinite(sum) && lost != 0) parts->items[kept++] = lost;
        number = sum;
    }
    parts->count = kept;
    /* NaN, from infinities of both signs, would travel as null and hide the overflow. */
    LIST_PUSH(parts, isnan(number) ? INFINITY : number);
    recount_bytes(groups, capacity * sizeof number, parts->capacity * sizeof number);
}

static void accumulate(struct group_table *groups, enum aggregate_kind kind, struct total *total,
                       struct value value) {
    if (value.kind == VALUE_NULL) return;
    if (is_extreme(kind)) {
        keep_extreme(groups, kind, total, value);
    } else if (is_sum(kind) && value.kind == VALUE_INTEGER) {
        total->whole += value.integer;
    } else if (is_sum(kind)) {
        add_float(groups, &total->parts, value.real);
    }
    total->count++;
}

bool group_table_add(struct group_table *groups, const struct value *head) {
    const struct aggregate_list *kinds = &groups->rule->aggregates;
    const struct value *columns = head + 1;
    struct value key[1 + PROGRAM_WIDTH_LIMIT];
    size_t key_width = 1;
    key[0] = head[0];
    for (size_t i = 0; i < kinds->count; i++) {
        if (kinds->items[i] == AGGREGATE_NONE) key[key_width++] = columns[i];
        if (is_sum(kinds->items[i]) && !column_type_admits(COLUMN_FLOAT, columns[i])) return false;
    }
    struct total *total = totals_of(groups, key);
    for (size_t i = 0; i < kinds->count; i++) {
        if (kinds->items[i] != AGGREGATE_NONE)
            accumulate(groups, kinds->items[i], total++, columns[i]);
    }
    return true;
}

/* A total travels as values: an extreme; a count; or a count, the two halves of the integers' sum,
 * the parts of the floats' sum, and a null. */

static void encode_total(enum aggregate_kind kind, const struct total *total, struct buffer *out) {
    value_encode(out, is_extreme(kind) ? total->extreme : value_integer(total->count));
    if (!is_sum(kind)) return;
    value_encode(out, value_integer((int64_t)total->whole));
    value_encode(out, value_integer((int64_t)(total->whole >> 64)));
    LIST_EACH (part, &total->parts) value_encode(out, value_float(*part));
    value_encode(out, value_null());
}

void group_table_encode(const struct group_table *groups, size_t group, struct buffer *out) {
    const struct value *key = row_table_row(&groups->keys, group);
    for (size_t i = 1; i < groups->keys.width; i++) value_encode(out, key[i]);
    const struct total *total = groups->totals + group * groups->total_count;
    LIST_EACH (kind, &groups->rule->aggregates) {
        if (*kind != AGGREGATE_NONE) encode_total(*kind, total++, out);
    }
}

static bool take_integer(struct slice *bytes, int64_t *integer) {
    struct value value;
    if (!value_decode(bytes, &value) || value.kind != VALUE_INTEGER) return false;
    *integer = value.integer;
    return true;
}

static bool merge_sum(struct group_table *groups, struct total *total, int64_t count,
                      struct slice *bytes) {
    int64_t low, high;
    if (!take_integer(bytes, &low) || !take_integer(bytes, &high)) return false;
    for (;;) {
        struct value part;
        if (!value_decode(bytes, &part)) return false;
        if (part.kind != VALUE_FLOAT) break;
        add_float(groups, &total->parts, part.real);
    }
    __int128 whole = (__int128)((unsigned __int128)high << 64 | (uint64_t)low);
    if (whole < (__int128)count * INT64_MIN || whole > (__int128)count * INT64_MAX) return false;
    total->whole += whole;
    return true;
}

static bool merge_total(struct group_table *groups, enum aggregate_kind kind, struct total *total,
                        struct slice *bytes) {
    if (is_extreme(kind)) {
        struct value extreme;
        if (!value_decode(bytes, &extreme)) return false;
        accumulate(groups, kind, total, extreme);
        return true;
    }
    /* A total that no rows could give is refused, so that this node's own still fit on top. */
    int64_t count;
    if (!take_integer(bytes, &count) || count < 0 || count > INT64_MAX / 2 - total->count)
        return false;
    total->count += count;
    return !is_sum(kind) || merge_sum(groups, total, count, bytes);
}

bool group_table_merge(struct group_table *groups, struct value location, struct slice *bytes) {
    struct value key[1 + PROGRAM_WIDTH_LIMIT];
    key[0] = location;
    for (size_t i = 1; i < groups->keys.width; i++) {
        if (!value_decode(bytes, &key[i])) return false;
    }
    struct total *total = totals_of(groups, key);
    LIST_EACH (kind, &groups->rule->aggregates) {
        if (*kind != AGGREGATE_NONE && !merge_total(groups, *kind, total++, bytes)) return false;
    }
    return true;
}

static bool result_of(enum aggregate_kind kind, const struct total *total, struct value *result) {
    if (!is_sum(kind) || total->count == 0) {
        *result = kind == AGGREGATE_COUNT ? value_integer(total->count) : value_null();
        if (is_extreme(kind)) *result = total->extreme;
        return true;
    }
    if (kind == AGGREGATE_SUM && total->parts.count == 0) {
        *result = value_integer((int64_t)total->whole);
        return result->integer == total->whole;
    }
    struct exact_sum exact = {0};
    exact_sum_add_integer(&exact, total->whole);
    LIST_EACH (part, &total->parts) exact_sum_add_float(&exact, *part);
    double sum = exact_sum_round(&exact);
    *result = value_float(kind == AGGREGATE_AVG ? sum / (double)total->count : sum);
    return isfinite(sum);
}

bool group_table_result(const struct group_table *groups, size_t group, struct value *row) {
    const struct value *key = row_table_row(&groups->keys, group) + 1;
    const struct total *total = groups->totals + group * groups->total_count;
    LIST_EACH (kind, &groups->rule->aggregates) {
        if (*kind == AGGREGATE_NONE) {
            *row++ = *key++;
        } else if (!result_of(*kind, total++, row++)) {
            return false;
        }
    }
    return true;
}
