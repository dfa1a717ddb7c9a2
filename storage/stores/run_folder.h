/* The folder that holds one run:
 *
 *     lock, socket   held and listened on by its master
 *     store/         all that the master knows
 *     summary        its last status, for listing runs without starting them
 *     log, result, rejects.tsv
 *     submission     of a run from another machine; see core/client/reception/private.h
 *     saved          the last version whose edits were written to the working files
 *     side/          the files of darn.lookup, and their indexes
 *     spool/         copies of input that cannot be read twice
 *     telemetry/     each node's traces; see storage/telemetry/places.h
 *     workers/NAME/  each local worker's partitions
 *     workers/kept/  those that the master keeps; see storage/parcel/layout.h
 *     shared         where the others are; see storage/parcel/shared_folder.h
 *     spare/         the workers' partitions, once the run is done; see spares.h */
#pragma once

#include "core/model/run.h"
#include "core/model/status.h"

#define RUN_FOLDER_LOCK "lock"
#define RUN_FOLDER_SOCKET "socket"
#define RUN_FOLDER_STORE "store"
#define RUN_FOLDER_SUMMARY "summary"
#define RUN_FOLDER_LOG "log"
#define RUN_FOLDER_RESULT "result"
#define RUN_FOLDER_REJECTS "rejects.tsv"
#define RUN_FOLDER_SAVED "saved"
#define RUN_FOLDER_SUBMISSION "submission"
#define RUN_FOLDER_SIDE "side"
#define RUN_FOLDER_SPOOL "spool"
#define RUN_FOLDER_SPARE "spare"
#define RUN_FOLDER_WORKERS "workers"
#define RUN_FOLDER_KEPT RUN_FOLDER_WORKERS "/kept"
#define RUN_FOLDER_SHARED "shared"

/* Makes a run of `folder`, which exists and is absolute, with `version` as its first. It becomes
 * one in a single step, when its summary appears. */
bool run_folder_create(const char *folder, const struct run *run, const struct version *version,
                       const struct run_input *input, struct error *err);
bool run_folder_is_run(const char *folder);

bool run_folder_write_summary(const char *folder, const struct run_status *status,
                              struct error *err);
/* The status as of its last change of state. A run whose master has gone is not "running". */
bool run_folder_read_summary(const char *folder, struct arena *arena, struct run_status *status,
                             struct error *err);

enum lock_outcome { LOCK_TAKEN, LOCK_BUSY, LOCK_FAILED };

/* Tries for the lock that a master holds. Closing `*descriptor`, in every process that has it,
 * gives it up. */
enum lock_outcome run_folder_lock(const char *folder, int *descriptor, struct error *err);
