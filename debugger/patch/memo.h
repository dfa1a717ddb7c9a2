/* An oracle that asks another each question only once. Code may put the same question in every
 * record, and each Lua state reads the same files again. */
#pragma once

#include "lua/journal/catalog.h"
#include "lua/journal/journal.h"

struct memo {
    struct journal_oracle oracle;
    struct journal_oracle *source;
    struct catalog questions;
    DEFINE_LIST(memo_answers, struct slice) answers; /* One for each question. */
    struct arena arena;
};

/* `source` is borrowed. A memo lasts until its process ends. */
struct memo memo_of(struct journal_oracle *source);
