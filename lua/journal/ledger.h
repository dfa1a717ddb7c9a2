/* A journal's bytes, and an index of them. Questions and answers are opaque here, and never empty.
 *
 * Only changes are stored: an answer stands for each later asking of its question until another
 * replaces it. So a job that reads one variable in every record adds one entry in all. An asking is
 * placed by its *moment*, which rises with the scopes, and by how many times the same question came
 * before it in that moment.
 *
 * The bytes are a format version, then for each change these varints and sized pieces:
 *     the question's number from 1, or 0 and then a new question
 *     the moment, less that of the entry before
 *     the count of earlier askings in that moment
 *     the answer, which is empty if it was not kept
 */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "lua/journal/catalog.h"

/* A zeroed ledger is empty, and ready to be written. */
struct ledger {
    uint64_t moment; /* For the owner to set. While writing, it must not fall. */
    struct catalog questions;
    DEFINE_LIST(history_list, struct history) histories; /* One for each question. */
    struct buffer written;
    uint64_t written_moment;
};

void ledger_free_calls(struct ledger *ledger);

/* Once `limit_bytes` are written, new questions and changed answers are not kept. */
void ledger_write(struct ledger *ledger, struct slice question, struct slice answer,
                  size_t limit_bytes);

/* Fills an empty ledger from `bytes`, which are borrowed. */
bool ledger_load_calls(struct ledger *ledger, struct slice bytes, struct error *err);

enum recollection {
    RECALL_NONE,
    RECALL_STANDING, /* The answer that stood at this asking, or else the first to come. */
    RECALL_EXACT,    /* The answer was new at this very asking. */
};

/* Counts as an asking. */
enum recollection ledger_recall(struct ledger *ledger, struct slice question, struct slice *answer);
