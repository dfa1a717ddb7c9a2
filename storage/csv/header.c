#include "storage/csv/header.h"

#include "core/base/text.h"
#include "storage/csv/cells.h"
#include "storage/csv/headings.h"
#include "storage/csv/rows.h"
#include "storage/input/lines.h"

#include <inttypes.h>
#include <strings.h>

enum { WITNESS_ROWS = 20 };

/* A position in the head, as one separator reads it. */
struct spot {
    struct csv_dialect dialect;
    size_t offset;
    uint64_t line; /* From 0. */
};

/* A row that could be the header or, in a file that lacks one, the first row. */
struct candidate {
    struct slice text;
    struct spot start, end;
    struct text_list cells; /* None if it is flawed. */
    size_t width;           /* Its cells, up to any flaw. */
    size_t named;           /* Cells that are not empty. */
    size_t matched;         /* The job's columns that it has. */
    size_t witnesses;       /* Rows just below it with as many cells, if that is more than one. */
};

struct search {
    struct slice head;
    bool is_all;
    const struct input_shape *input;
    const char *name;
    struct arena scratch;
};

/* The first line end outside quotes decides, since a cell may hold another kind. */
static char find_terminator(struct slice head) {
    bool is_quoted = false;
    for (size_t at = 0; at < head.size; at++) {
        is_quoted ^= head.data[at] == '"';
        if (is_quoted || (head.data[at] != '\r' && head.data[at] != '\n')) continue;
        while (at < head.size && head.data[at] == '\r') at++;
        return at < head.size && head.data[at] == '\n' ? '\n' : '\r';
    }
    return memchr(head.data, '\n', head.size) ? '\n' : '\r';
}

/* Takes the next row that is not blank. */
static bool take_row(const struct search *search, struct spot *spot, struct candidate *row) {
    do {
        struct slice rest = slice_after(search->head, spot->offset);
        if (rest.size == 0) return false;
        *row = (struct candidate){.start = *spot};
        struct csv_extent extent = csv_measure_row(rest, spot->dialect, search->is_all, &row->text);
        if (extent.row_count == 0) return false;
        spot->offset += extent.bytes;
        spot->line += extent.line_count;
    } while (csv_row_is_blank(row->text, spot->dialect.separator));
    row->end = *spot;
    return true;
}

/* Spreadsheets write and obey a first line such as sep=; */
static void take_declaration(const struct search *search, struct spot *spot) {
    struct spot after = *spot;
    struct candidate row;
    after.dialect.separator = '\n';
    if (!take_row(search, &after, &row)) return;
    bool is_quoted = row.text.data[0] == '"';
    struct slice text = slice_after(row.text, is_quoted);
    if (text.size != strlen("sep=;") + is_quoted || strncasecmp(text.data, "sep=", 4) != 0) return;
    after.dialect.separator = spot->dialect.separator ?: text.data[4];
    *spot = after;
}

static void examine(struct search *search, struct candidate *row) {
    csv_cut(row->text, row->start.dialect.separator, NULL, 0, &row->width);
    row->cells = headings_cut(row->text, row->start.dialect.separator, &search->scratch);
    LIST_EACH (cell, &row->cells) row->named += **cell != '\0';
    headings_make_distinct(&row->cells, &search->scratch);
    size_t index;
    LIST_EACH (column, &search->input->columns) {
        row->matched += headings_find(&row->cells, column->name, &index);
    }
}

static void count_witnesses(const struct search *search, struct candidate *row) {
    struct spot spot = row->end;
    struct candidate below;
    csv_cutter *cut = csv_cutter_for(row->text, spot.dialect.separator);
    for (int i = 0; row->cells.count > 1 && i < WITNESS_ROWS && take_row(search, &spot, &below);
         i++) {
        size_t count;
        enum csv_flaw flaw = cut(below.text, spot.dialect.separator, NULL, 0, &count);
        row->witnesses += flaw == CSV_SOUND && count == row->cells.count;
    }
}

/* A title can be the name of a column, but has no second cell. */
static size_t merit(const struct candidate *row) {
    return 2 * row->matched + (row->named > 1);
}

/* The best row under the separator of `spot`. */
static bool find_candidate(struct search *search, struct spot spot, struct candidate *best) {
    const struct input_shape *input = search->input;
    do {
        if (!take_row(search, &spot, best)) return false;
    } while (best->start.line + 1 < input->csv.header_line);
    examine(search, best);
    bool may_move = input->columns.count > 0 && !input->csv.lacks_header && !input->csv.header_line;
    struct candidate row;
    for (int i = 1; may_move && i < HEADER_SEARCH_ROWS && merit(best) <= 2 * input->columns.count &&
                    take_row(search, &spot, &row);
         i++) {
        examine(search, &row);
        if (merit(&row) > merit(best)) *best = row;
    }
    count_witnesses(search, best);
    return true;
}

static int compare_sizes(size_t a, size_t b) {
    return (a > b) - (a < b);
}

/* Above 0 if the evidence favours `a`. */
static int compare_evidence(const struct candidate *a, const struct candidate *b) {
    return compare_sizes(a->matched, b->matched) ?: compare_sizes(a->witnesses, b->witnesses);
}

static struct short_text spell(const struct candidate *row) {
    char separator = row->start.dialect.separator;
    return separator == '\t' ? (struct short_text){"\\t"} : (struct short_text){{separator}};
}

/* Finding no row at all leaves `best` without text. */
static bool choose(struct search *search, struct spot spot, const char *separators,
                   struct candidate *best, struct error *err) {
    struct candidate rival = {0};
    for (; *separators; separators++) {
        struct candidate row;
        spot.dialect.separator = *separators;
        if (!find_candidate(search, spot, &row)) continue;
        int order = best->text.size ? compare_evidence(&row, best) : 1;
        if (order >= 0) rival = order == 0 && row.witnesses > 0 ? row : (struct candidate){0};
        if (order > 0 || (order == 0 && !rival.text.size && row.width > best->width)) {
            *best = row;
        }
    }
    return !rival.text.size ||
           error_set(err,
                     "%s can be read with '%s' or with '%s' between its cells; say which, as in "
                     "darn.csv{separator = \"%s\"}",
                     search->name, spell(best).text, spell(&rival).text, spell(&rival).text);
}

/* Without columns to look for, a title can be noticed but the header only guessed. */
static bool check_is_no_title(struct search *search, const struct candidate *first,
                              const char *separators, struct error *err) {
    bool is_one_text = first->named == 1 && first->text.data[0] != first->start.dialect.separator;
    if (!is_one_text && (first->witnesses > 0 || first->named == 0)) return true;
    for (struct spot spot = first->end; *separators; separators++, spot = first->end) {
        struct candidate row;
        spot.dialect.separator = *separators;
        for (int i = 0; i < WITNESS_ROWS && take_row(search, &spot, &row); i++) {
            examine(search, &row);
            if (row.named < 2) continue;
            count_witnesses(search, &row);
            if (row.witnesses == 0 || row.named <= first->named) break;
            return error_set(err,
                             "%s:%" PRIu64 " looks like a title, not a header; give darn.csv the "
                             "'columns' to look for, or the header's line, as in header = %" PRIu64,
                             search->name, first->start.line + 1, row.start.line + 1);
        }
    }
    return true;
}

static bool check_is_sound(const struct search *search, const struct candidate *row,
                           struct error *err) {
    if (row->cells.count > 0) return true;
    size_t count;
    char separator = row->start.dialect.separator;
    enum csv_flaw flaw =
        csv_cutter_for(row->text, separator)(row->text, separator, NULL, 0, &count);
    if (flaw == CSV_SOUND) {
        return error_set(err, "%s has %s columns, and the limit is %s", search->name,
                         text_count(count).text, text_count(HEADING_LIMIT).text);
    }
    return error_set(err, "%s:%" PRIu64 ": cell %zu of the header %s", search->name,
                     row->start.line + 1, count, csv_flaw_text(flaw));
}

static bool check_has_no_rows(const struct search *search, struct error *err) {
    uint64_t line = search->input->csv.header_line;
    if (!search->is_all) {
        return error_set(err, "%s has no whole header in its first %s; check that it is CSV",
                         search->name, text_bytes(search->head.size).text);
    }
    return line <= 1 || search->head.size == 0 ||
           error_set(err, "%s ends before line %" PRIu64 ", where the job's 'header' is to be",
                     search->name, line);
}

static void adopt(const struct candidate *row, const struct csv_options *options,
                  struct arena *arena, struct input_file *file) {
    const struct spot *body = options->lacks_header ? &row->start : &row->end;
    file->separator = (uint8_t)body->dialect.separator;
    file->body_offset = body->offset;
    file->body_line = body->line;
    if (!options->lacks_header) file->header = arena_copy(arena, row->text);
    const struct text_list *names = options->headings.count ? &options->headings : &row->cells;
    bool is_unnamed = options->lacks_header && !options->headings.count;
    LIST_EACH (name, names) {
        LIST_PUSH_IN(arena, &file->headings, arena_copy_text(arena, is_unnamed ? "" : *name));
    }
    headings_make_distinct(&file->headings, arena);
}

static bool find_header(struct search *search, struct arena *arena, struct input_file *file,
                        struct error *err) {
    const struct csv_options *options = &search->input->csv;
    struct spot spot = {{(char)options->separator, find_terminator(search->head)}, 0, 0};
    if (slice_starts_with(search->head, BYTE_ORDER_MARK)) spot.offset = BYTE_ORDER_MARK.size;
    file->ends_lines_with_cr = spot.dialect.terminator == '\r';
    take_declaration(search, &spot);
    const char known[] = {spot.dialect.separator, '\0'};
    const char *separators = *known ? known : ",;\t|";

    struct candidate row = {0};
    if (!choose(search, spot, separators, &row, err)) return false;
    if (row.text.size == 0) {
        file->separator = (uint8_t)*separators;
        file->body_offset = search->head.size;
        return check_has_no_rows(search, err);
    }
    bool is_guess =
        !search->input->columns.count && !options->lacks_header && !options->header_line;
    if (is_guess && !check_is_no_title(search, &row, separators, err)) return false;
    if (!options->headings.count && !check_is_sound(search, &row, err)) return false;
    adopt(&row, options, arena, file);
    const char *absent = headings_first_absent(&file->headings, &search->input->columns);
    return !absent || headings_fail_to_find(&file->headings, absent, file->name, err);
}

bool csv_find_header(struct slice head, bool is_all, const struct input_shape *input,
                     struct arena *arena, struct input_file *file, struct error *err) {
    struct search search = {.head = head, .is_all = is_all, .input = input, .name = file->name};
    bool ok = find_header(&search, arena, file, err);
    arena_free(&search.scratch);
    return ok;
}
