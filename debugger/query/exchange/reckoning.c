#include "debugger/query/exchange/reckoning.h"

#include "core/base/memory.h"

static void add_report(const struct rule_report *report, struct rule_tally *total) {
    total->derived += report->derived;
    for (size_t cause = 0; cause < DROP_CAUSE_COUNT && cause < report->dropped.count; cause++) {
        total->dropped[cause] += report->dropped.items[cause];
    }
}

/* One for each rule, to be freed. */
static struct rule_tally *add_up(const struct hub *hub, const struct program *program) {
    struct rule_tally *totals = memory_zeroed(program->rules.count, sizeof *totals);
    LIST_EACH (party, &hub->parties) {
        LIST_EACH (report, &(*party)->report.rules) {
            if (report->rule < program->rules.count) add_report(report, &totals[report->rule]);
        }
    }
    return totals;
}

static void list_drops(const struct hub *hub, const struct program *program, struct arena *arena,
                       struct drop_list *drops) {
    struct rule_tally *totals = add_up(hub, program);
    LIST_EACH (rule, &program->rules) {
        for (enum drop_cause cause = 0; cause < DROP_CAUSE_COUNT; cause++) {
            uint64_t count = totals[(*rule)->number].dropped[cause];
            if (count > 0) LIST_PUSH_IN(arena, drops, (struct drop){*rule, cause, count});
        }
    }
    free(totals);
}

void reckoning_fill(const struct hub *hub, const struct program *program, struct arena *arena,
                    struct answer *answer) {
    for (size_t i = 1; i < hub->parties.count; i++) {
        const struct party *party = hub->parties.items[i];
        if (party->is_chosen && !text_list_has(&answer->nodes, party->name)) {
            LIST_PUSH_IN(arena, &answer->missing, (struct node_remark){party->name, party->reason});
        }
        answer->bytes_read += party->report.bytes_read;
        LIST_EACH (note, &party->report.notes) {
            LIST_PUSH_IN(arena, &answer->notes, (struct node_remark){party->name, *note});
        }
    }
    list_drops(hub, program, arena, &answer->drops);
}

const struct rule *reckoning_busiest_rule(const struct hub *hub, const struct program *program,
                                          uint64_t *derived) {
    struct rule_tally *totals = add_up(hub, program);
    const struct rule *busiest = NULL;
    *derived = 0;
    LIST_EACH (rule, &program->rules) {
        if (totals[(*rule)->number].derived <= *derived) continue;
        busiest = *rule;
        *derived = totals[busiest->number].derived;
    }
    free(totals);
    return busiest;
}
