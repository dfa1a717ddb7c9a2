/* Answers as lines, for people and for pipes. */
#pragma once

#include "debugger/query/exchange/answer_changes.h"

/* A row's fields with tabs between. Null is an empty field. */
void answer_append_fields(struct buffer *out, const struct value *row, size_t width);

/* Each line begins with its output's name, if there are several. */
void answer_append_tsv(struct buffer *out, const struct answer *answer);
/* The same, after a first field that is + or -. What went comes before what came. */
void answer_append_tsv_changes(struct buffer *out, const struct answer_changes *changes);
/* Aligned, with headings and with long fractions rounded. */
void answer_append_tables(struct buffer *out, const struct answer *answer);

/* Whatever qualifies the rows: missing nodes, notes, drops and the invariants' verdicts. */
void answer_append_caveats(struct buffer *out, const struct answer *answer);
/* How many rows there are, and what it took to get them. */
void answer_append_cost(struct buffer *out, const struct answer *answer);
