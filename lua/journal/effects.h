/* What replayed code has meant to do. Zeroed effects are empty and ready. */
#pragma once

#include "core/model/secret.h"

enum deed_kind {
    DEED_APPEND,
    DEED_OVERWRITE, /* At an offset. */
    DEED_REPLACE,   /* Empties the file. What is appended next becomes its text. */
    DEED_FEED,      /* Writes to a command. */
    DEED_QUERY,     /* Sends PostgreSQL a statement. Its bytes are the parameters or rows. */
    /* The rest keep their order. A DEED_RENAME's bytes are the new name. */
    DEED_REMOVE,
    DEED_RENAME,
    DEED_RUN,
    DEED_SEND, /* An HTTP request. Its bytes describe the headers and body. */
};

struct effects {
    DEFINE_LIST(deed_list, struct deed) deeds;
    size_t era; /* Counts the deeds that writes may not be moved across. */
};

void effects_free(struct effects *effects);
void effects_note(struct effects *effects, enum deed_kind kind, const char *target, uint64_t offset,
                  struct slice bytes);
/* As journal_take_effects(). */
void effects_take(struct effects *effects, const struct secret_list *secrets, struct buffer *out);
