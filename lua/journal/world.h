/* This machine's answers to the questions that only read. Their text belongs to the arena given. */
#pragma once

#include "core/model/secret.h"
#include "lua/journal/question.h"

/* A file is journalled in blocks, so that other code may read it in other ways. */
enum { BLOCK_BYTES = 4096 };

/* The text is masked. A question that does more than read fails. */
struct answer world_answer(const struct question *question, const struct secret_list *secrets,
                           struct arena *arena);

/* Answers TOPIC_BLOCK from an open file, and sets `real` to the bytes as they are there. A secret
 * belongs to the block that it starts in, so a masked block can have any length. */
struct answer world_read_block(int descriptor, uint64_t index, const struct secret_list *secrets,
                               struct arena *arena, struct slice *real);
