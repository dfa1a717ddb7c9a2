/* A secret's value lives only in memory and on sockets. Wherever darn stores or shows text, it
 * stands as its *mask*, "<secret NAME>". */
#pragma once

#include "core/model/version.h"

struct secret {
    const char *name;
    struct slice value; /* Never empty. */
};
DEFINE_LIST(secret_list, struct secret);
extern const struct schema secret_schema;

/* Takes the secret from this process's environment: the variable NAME, or else the file that
 * NAME_FILE names, less its last line end. False if neither gives one. */
bool secret_from_environment(const char *name, struct arena *arena, struct secret *secret);

/* The secrets of this process's environment that are among `names`, or that the version's code asks
 * for by a literal name. */
struct secret_list secrets_gather(const struct version *version, const struct text_list *names,
                                  struct arena *arena);

/* Adds those that this piece of code asks for by a literal name. */
void secrets_gather_named_in(struct slice code, struct arena *arena, struct secret_list *secrets);

/* The last of that name, or NULL. Earlier ones are former values, which are still masked. */
const struct secret *secrets_find(const struct secret_list *secrets, const char *name);

const char *secret_mask_of(const char *name, struct arena *arena);
/* Returns `text` itself if it holds no secret, and otherwise a masked copy in `arena`. */
struct slice secrets_mask(const struct secret_list *secrets, struct slice text,
                          struct arena *arena);
/* Puts the values back in place of their masks, in `arena`. Fails if a secret is not known. */
bool secrets_unmask(const struct secret_list *secrets, struct slice *text, struct arena *arena,
                    struct error *err);
/* secrets_mask() for text that was cut short, so that it may end in the start of a secret. */
struct slice secrets_mask_cut(const struct secret_list *secrets, struct slice text,
                              struct arena *arena);
