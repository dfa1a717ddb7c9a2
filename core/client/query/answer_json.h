/* Answers as JSON, each on one line without its end. docs/queries.md has the fields. */
#pragma once

#include "debugger/query/exchange/answer_changes.h"

/* An infinite number becomes null. */
void answer_append_json_value(struct buffer *out, struct value value);
void answer_append_json(struct buffer *out, const struct answer *answer);
/* The same, with `added` and `removed` in place of each output's `rows`. */
void answer_append_json_changes(struct buffer *out, const struct answer *answer,
                                const struct answer_changes *changes);
/* An alert's row, for the command of --on-alert. */
void answer_append_json_alert(struct buffer *out, const struct relation *alert,
                              const struct value *row, const char *state, int64_t now_ms);
