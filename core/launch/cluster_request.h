/* What a run wants of Slurm or YARN. It lies beside the run's store and not in it, since commands
 * need it while a master has the store, and when none will start. The run's CLUSTER_FOLDER holds:
 *
 *     request   this
 *     address   where the master listens, while it does
 *     claim     the address that workers were given, while the manager may have any
 *     NAME.log  what each Slurm job printed
 *     yarn/     the ApplicationMaster's source, and its token */
#pragma once

#include "core/model/run.h"

#define CLUSTER_FOLDER "cluster"
#define CLUSTER_ADDRESS_FILE CLUSTER_FOLDER "/address"
#define CLUSTER_CLAIM_FILE CLUSTER_FOLDER "/claim"

/* Text that was not given is "", and a number 0. */
struct cluster_request {
    enum crew_kind crew;
    const char *name; /* By which the manager lists the run's work. No other run has it. */
    const char *queue, *account;
    uint64_t memory_bytes, time_ms; /* For each worker. */
    struct text_list options;       /* For the manager, as given. */
    const char *node_folder;        /* Where a node keeps partitions. */
    uint64_t idle_ms;
    const char *listen_host, *advertised_host;
    uint32_t port;
    const char *secret_path;      /* Absolute. */
    struct text_list environment; /* NAME=VALUE, for the manager's commands. */
};

static inline bool crew_is_managed(enum crew_kind crew) {
    return crew == CREW_SLURM || crew == CREW_YARN;
}

/* Gives it the few variables of this process that lead to the manager, in place of any that it had.
 * Slurm shows a job's environment to others, so the rest stay behind. */
void cluster_request_take_environment(struct cluster_request *request, struct arena *arena);
/* Gives it a name and that environment. */
void cluster_request_complete(struct cluster_request *request, struct arena *arena);

/* `folder` is the run's. */
bool cluster_request_save(const char *folder, const struct cluster_request *request,
                          struct error *err);
bool cluster_request_load(const char *folder, struct arena *arena, struct cluster_request *request,
                          struct error *err);
/* The text of CLUSTER_ADDRESS_FILE or CLUSTER_CLAIM_FILE, or NULL if there is none. */
const char *cluster_file_read(const char *folder, const char *name, struct arena *arena);
