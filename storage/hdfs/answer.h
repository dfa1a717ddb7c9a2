/* Reads the JSON of WebHDFS's answers. A NULL value is an absent one, and has no members. */
#pragma once

#include "core/base/encoding/json/tape.h"
#include "storage/fs/exchange.h"
#include "storage/fs/filesystem.h"

/* The answer's value, which lasts until the next call of any function here that takes an answer. */
const uint64_t *answer_root(const struct exchange *answer);
const uint64_t *answer_member(const uint64_t *object, const char *name);
/* Each is empty, or 0, for what is absent or of another kind. */
struct slice answer_text(const uint64_t *object, const char *name);
uint64_t answer_number(const uint64_t *object, const char *name);
/* The element after `element`, or the first if that is NULL. */
const uint64_t *answer_next(const uint64_t *array, const uint64_t *element);

/* Of a FileStatus. */
struct file_facts answer_facts(const uint64_t *status);

/* Whether it is this Java exception. */
bool answer_is_exception(const struct exchange *answer, const char *name);
/* Fails, in the server's words, unless the status is 2xx. */
bool answer_check(const struct exchange *answer, struct error *err);
bool answer_fail_as_foreign(const struct exchange *answer, struct error *err);
