#include "core/net/messages/work.h"

#include "core/net/messages/querying.h"

#include <ctype.h>

/* A name becomes a folder, and stands in lists such as --on takes. */
bool worker_name_check(const char *name, struct error *err) {
    if (!strcmp(name, "master") || !strcmp(name, "all") || !strcmp(name, "workers")) {
        return error_set(err, "'%s' has a meaning of its own in --on; give another --name", name);
    }
    if (!strcmp(name, QUERY_FRONT)) {
        return error_set(err, "'%s' has a meaning of its own in queries; give another --name",
                         name);
    }
    bool is_plain = isalnum((unsigned char)*name) && strlen(name) <= WORKER_NAME_LIMIT;
    for (const char *letter = name; *letter; letter++) {
        is_plain &= isalnum((unsigned char)*letter) || strchr("._-", *letter);
    }
    return is_plain || error_set(err,
                                 "'%s' cannot name a worker; give a --name of up to %d "
                                 "letters, digits, '.', '_' and '-'",
                                 name, WORKER_NAME_LIMIT);
}

DEFINE_SCHEMA(arrival, FIELD(arrival, name), FIELD(arrival, host), FIELD(arrival, instance),
              FIELD(arrival, pid), FIELD_LIST(arrival, labels));

DEFINE_SCHEMA(welcome, FIELD(welcome, worker), FIELD(welcome, token), FIELD(welcome, silence_ms),
              FIELD(welcome, patience_ms), FIELD(welcome, rival));

DEFINE_SCHEMA(tenure, FIELD(tenure, attempt), FIELD(tenure, phase), FIELD(tenure, split),
              FIELD(tenure, basis));

DEFINE_SCHEMA(join, FIELD(join, worker), FIELD(join, epoch), FIELD(join, address),
              FIELD_LIST(join, outputs), FIELD(join, obstacle),
              FIELD_STRUCT_OF(join, tenure, tenure));

DEFINE_SCHEMA(commit_site, FIELD(commit_site, table), FIELD(commit_site, target_name),
              FIELD(commit_site, target), FIELD(commit_site, password_name));

DEFINE_SCHEMA(assignment, FIELD(assignment, attempt), FIELD(assignment, basis),
              FIELD(assignment, phase), FIELD(assignment, split), FIELD(assignment, split_count),
              FIELD(assignment, begin), FIELD(assignment, end), FIELD(assignment, recomputes),
              FIELD(assignment, alone), FIELD(assignment, cautious), FIELD(assignment, condemned),
              FIELD_LIST(assignment, excluded), FIELD(assignment, is_retry),
              FIELD(assignment, retried), FIELD(assignment, run_token), FIELD(assignment, is_trial),
              FIELD(assignment, takes_turns), FIELD(assignment, checks_each_record),
              FIELD(assignment, setbacks), FIELD(assignment, settles),
              FIELD_STRUCT_OF(assignment, site, commit_site),
              FIELD_STRUCT_OF(assignment, version, version),
              FIELD_STRUCT_OF(assignment, settings, settings), FIELD(assignment, partition_count),
              FIELD(assignment, node), FIELD_LIST_OF(assignment, breakpoints, breakpoint),
              FIELD_LIST(assignment, known_signatures), FIELD_LIST(assignment, sated_signatures),
              FIELD(assignment, appetite), FIELD(assignment, known_journal),
              FIELD_STRUCT_OF(assignment, part, split),
              FIELD_LIST_OF(assignment, files, input_file), FIELD(assignment, items),
              FIELD_LIST_OF(assignment, feeds, feed), FIELD_LIST(assignment, addresses),
              FIELD_LIST(assignment, names), FIELD(assignment, shared_folder),
              FIELD(assignment, feeds_are_grouped), FIELD(assignment, load_permit),
              FIELD(assignment, load_round), FIELD_STRUCT_OF(assignment, output, run_output));

DEFINE_SCHEMA(snapshot, FIELD(snapshot, ordinal), FIELD_LIST_OF(snapshot, variables, variable));

DEFINE_SCHEMA(parked_batch, FIELD_STRUCT_OF(parked_batch, halt, halt), FIELD(parked_batch, count),
              FIELD(parked_batch, records), FIELD_LIST_OF(parked_batch, snapshots, snapshot),
              FIELD(parked_batch, version), FIELD(parked_batch, begin),
              FIELD(parked_batch, journal));

DEFINE_SCHEMA(report, FIELD(report, attempt), FIELD(report, outcome), FIELD(report, end),
              FIELD(report, last), FIELD(report, done), FIELD(report, filtered),
              FIELD(report, run_count), FIELD(report, digest), FIELD(report, is_kept),
              FIELD_LIST_OF(report, counters, counter), FIELD_LIST_OF(report, parked, parked_batch),
              FIELD(report, guarded_formulas), FIELD(report, outage_streak),
              FIELD(report, has_been_served), FIELD(report, emitting), FIELD(report, silent),
              FIELD(report, journal_digest), FIELD(report, journal), FIELD(report, in_record),
              FIELD(report, record), FIELD(report, cause), FIELD_STRUCT_OF(report, halt, halt),
              FIELD(report, starved_output), FIELD(report, missing), FIELD(report, obstacle));

DEFINE_SCHEMA(progress, FIELD(progress, attempt), FIELD(progress, executor_pid),
              FIELD(progress, records), FIELD(progress, fraction), FIELD(progress, has_effects));

DEFINE_SCHEMA(stop_order, FIELD(stop_order, attempt), FIELD(stop_order, manner),
              FIELD(stop_order, timeout_ms));

DEFINE_SCHEMA(discard_order, FIELD_LIST(discard_order, outputs));

DEFINE_SCHEMA(quit_order, FIELD(quit_order, keep_store));

DEFINE_SCHEMA(permit, FIELD(permit, is_granted), FIELD(permit, is_unlimited),
              FIELD(permit, wait_us));

DEFINE_SCHEMA(printed, FIELD(printed, text));

DEFINE_SCHEMA(chunk, FIELD_STRUCT_OF(chunk, name, chunk_name), FIELD(chunk, bytes));
