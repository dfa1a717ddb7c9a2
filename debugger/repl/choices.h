/* The words that could complete one that is partly typed. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/list.h"

/* Keeps those that start with `typed`, sorted, each once. */
void choices_narrow(struct text_list *words, struct slice typed);

/* These take at least one word, as choices_narrow() leaves them. */
/* The whole characters that all of them start with. */
struct slice choices_shared_start(const struct text_list *words);
void choices_append_columns(struct buffer *out, const struct text_list *words, size_t width);
