#include "debugger/query/exchange/answer_changes.h"
#include "tests/unit/expect.h"

/* Each letter of `letters` is a row. */
static void expect_round(struct answer_changes *changes, const struct relation *relation,
                         bool is_partial, const char *letters, const char *expected) {
    struct value values[8];
    char *lent = strdup(letters);
    for (size_t i = 0; letters[i]; i++) values[i] = value_string((struct slice){lent + i, 1});
    struct answer_table table = {relation, {values, strlen(letters), 1}};
    struct node_remark lost = {"n3", "it has stopped answering"};
    answer_changes_take(changes, &(struct answer){.tables = {&table, .count = 1},
                                                  .missing = {&lost, .count = is_partial}});
    free(lent);
    const struct table_change *change = &changes->tables.items[0];
    struct buffer seen = {0};
    for (size_t i = 0; i < change->removed.count; i++) {
        buffer_format(&seen, "-%c", *answer_row(&change->removed, i)->data);
    }
    for (size_t i = 0; i < change->added.count; i++) {
        buffer_format(&seen, "+%c", *answer_row(&change->added, i)->data);
    }
    expect_buffer(&seen, expected);
}

static void expect_story(struct relation relation, const char *in_partial_round,
                         const char *afterwards) {
    struct answer_changes changes = {0};
    relation.width = 1;
    expect_round(&changes, &relation, false, "ac", "+a+c");
    expect_round(&changes, &relation, true, "bc", in_partial_round);
    expect_round(&changes, &relation, false, "bd", afterwards);
    expect_round(&changes, &relation, false, "bd", "");
    answer_changes_free(&changes);
}

Test(query_changes, an_output_follows_even_a_partial_round) {
    expect_story((struct relation){0}, "-a+b", "-c+d");
}

Test(query_changes, a_partial_round_raises_an_alert_and_clears_none) {
    expect_story((struct relation){.is_alert = true}, "+b", "-a-c+d");
}

Test(query_changes, a_partial_round_leaves_an_invariant_as_it_was) {
    expect_story((struct relation){.is_alert = true, .is_invariant = true}, "", "-a-c+b+d");
}
