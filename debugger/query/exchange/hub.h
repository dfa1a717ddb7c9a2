/* The front's connections to respondents, and the rows that pass through it from one to another.
 *
 * Each connection keeps its order, and every batch passes here. So when a node says that it is idle
 * after as many batches as it has been sent, all that it derived from them has been seen too. Once
 * that holds for every node at once, nothing is at work or on its way: the stratum has ended. */
#pragma once

#include "core/net/link.h"

enum party_state {
    PARTY_MISSING,
    PARTY_DECLINED, /* It would say the same again. */
    PARTY_INVITED,
    PARTY_READY,
    PARTY_IN_ROUND,
    PARTY_REPORTED,
};

/* A node that the query has been put to. */
struct party {
    struct hub *hub;
    char *name;
    enum party_state state;
    char *reason;   /* Why it was last missing or declined; NULL if it never was. */
    bool is_chosen; /* For this round. */
    struct link *link;
    uint64_t batches; /* Passed on to it in this try. */
    bool is_idle;
    const struct party *held_by; /* It is not listened to until that one has caught up. */
    bool is_watched;
    struct round_report report;
};
DEFINE_LIST(party_list, struct party *);

struct hub {
    struct party_list parties; /* The front's own node is the first. */
    uint64_t silence_ms;
    uint64_t try_number, stratum;
    bool has_lost_party; /* From this try. */
    bool has_failed;
    struct error failure;
    uint64_t bytes_sent;
    struct arena reports;
    struct buffer encoded;
};

/* Makes it, as missing, if it is new. */
struct party *hub_party(struct hub *hub, const char *name);
/* Takes a link to the party's respondent, and puts the query to it. */
void hub_invite(struct party *party, struct link *link, const struct query_order *order);
/* Hangs up on it, if it is connected. */
void hub_lose(struct party *party, const char *reason);
void hub_free(struct hub *hub);

/* Begins a try with the parties that are in the round. It fills in the order's try number. */
void hub_begin_try(struct hub *hub, struct round_order order);
void hub_begin_next_stratum(struct hub *hub);
bool hub_is_quiet(const struct hub *hub);
/* `kind` is END_ROUND or ABANDON. Each party in the round then reports, or is lost. */
void hub_end_round(struct hub *hub, enum message_kind kind);

/* Holds back each party whose rows go to one that is slow to take them, and no others. Call it
 * before each turn of the loop. */
void hub_pace(struct hub *hub);
