/* Tokens that a job fetches as it runs, as from an OAuth server. A recording makes each a secret
 * as it arrives, so that journals, snapshots and messages hold only its mask. */
#pragma once

#include "core/model/secret.h"

struct journal;

/* Lets a recording add to `secrets`, which are those that it and its host were given. */
void tokens_collect_in(struct journal *journal, struct secret_list *secrets, struct arena *arena);

/* Before the response is kept. A token that was in what the job `sent` is no news. */
void tokens_notice(struct journal *journal, struct slice response, struct slice sent,
                   bool is_write);
