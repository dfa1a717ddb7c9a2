#include "storage/stores/store_check.h"

#include "core/base/memory.h"

#include <endian.h>
#include <errno.h>
#include <lmdb.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

/* An exit status is a verdict, or this much more than an errno. */
enum { ERRNO_STATUS = 16, FREE_PAGES_TABLE = 0 };

struct survey {
    MDB_txn *transaction;
    size_t last_page;
    bool covers_values;
    uint64_t digest;
};

uint64_t store_row_digest(struct slice key, struct slice value, bool covers_values) {
    uint64_t digest = XXH3_64bits_withSeed(key.data, key.size, value.size);
    return covers_values ? XXH3_64bits_withSeed(value.data, value.size, digest) : digest;
}

static void end_as_damaged(int signal) {
    (void)signal;
    _exit(STORE_DAMAGED);
}

/* LMDB's own codes are negative. A damaged size reaches mmap() as an invalid argument. */
static void require(int status) {
    bool is_the_systems = status > 0 && status != EINVAL;
    if (status != MDB_SUCCESS) _exit(is_the_systems ? ERRNO_STATUS + status : STORE_DAMAGED);
}

static bool survey_row(struct survey *survey, struct slice key, struct slice value) {
    if (slice_equal(key, STORE_DIGEST_KEY)) return true;
    survey->digest += store_row_digest(key, value, survey->covers_values);
    /* The file may be cut short. */
    if (value.size > 0) (void)*(const volatile char *)(value.data + value.size - 1);
    return true;
}

/* The value is a count, and so many page numbers. */
static bool survey_free_pages(struct survey *survey, struct slice key, struct slice value) {
    size_t count, page;
    if (key.size != sizeof count || value.size < sizeof count) return false;
    memcpy(&count, value.data, sizeof count);
    if (count >= value.size / sizeof page) return false;
    for (size_t i = 1; i <= count; i++) {
        memcpy(&page, value.data + i * sizeof page, sizeof page);
        if (page < 2 || page > survey->last_page) return false;
    }
    return true;
}

/* Each row must also be found by its key, which takes the pages that a walk does not compare. */
static void survey_table(struct survey *survey, MDB_dbi table,
                         bool (*is_sound)(struct survey *, struct slice key, struct slice value)) {
    MDB_stat facts;
    MDB_cursor *walker, *finder;
    MDB_val key, value, found;
    require(mdb_stat(survey->transaction, table, &facts));
    require(mdb_cursor_open(survey->transaction, table, &walker));
    require(mdb_cursor_open(survey->transaction, table, &finder));
    for (size_t row = 0; row < facts.ms_entries; row++) {
        require(mdb_cursor_get(walker, &key, &value, MDB_NEXT));
        require(mdb_cursor_renew(survey->transaction, finder));
        require(mdb_cursor_get(finder, &key, &found, MDB_SET));
        if (found.mv_data != value.mv_data ||
            !is_sound(survey, (struct slice){key.mv_data, key.mv_size},
                      (struct slice){value.mv_data, value.mv_size})) {
            _exit(STORE_DAMAGED);
        }
    }
    if (mdb_cursor_get(walker, &key, &value, MDB_NEXT) != MDB_NOTFOUND) _exit(STORE_DAMAGED);
}

static void read_own_row(const struct survey *survey, MDB_dbi rows, struct slice key, void *number,
                         size_t size) {
    MDB_val value;
    require(mdb_get(survey->transaction, rows, &(MDB_val){key.size, (void *)key.data}, &value));
    if (value.mv_size != size) _exit(STORE_DAMAGED);
    memcpy(number, value.mv_data, size);
}

static enum store_verdict survey_store(const char *folder, uint32_t format, bool covers_values) {
    struct survey survey = {.covers_values = covers_values};
    MDB_env *environment;
    MDB_envinfo info;
    MDB_dbi rows;
    uint32_t stamp;
    uint64_t digest;
    require(mdb_env_create(&environment));
    require(mdb_env_set_mapsize(environment, 1)); /* That is, no more than it uses. */
    require(mdb_env_open(environment, folder, MDB_RDONLY | MDB_NOLOCK, 0));
    require(mdb_env_info(environment, &info));
    if (info.me_last_txnid == 0) return STORE_EMPTY;
    survey.last_page = info.me_last_pgno;
    require(mdb_txn_begin(environment, NULL, MDB_RDONLY, &survey.transaction));
    require(mdb_dbi_open(survey.transaction, NULL, 0, &rows));
    read_own_row(&survey, rows, STORE_FORMAT_KEY, &stamp, sizeof stamp);
    if (be32toh(stamp) != format) return STORE_FOREIGN;
    read_own_row(&survey, rows, STORE_DIGEST_KEY, &digest, sizeof digest);
    survey_table(&survey, rows, survey_row);
    survey_table(&survey, FREE_PAGES_TABLE, survey_free_pages);
    return survey.digest == le64toh(digest) ? STORE_SOUND : STORE_DAMAGED;
}

/* Returns the child's exit status. */
static int survey_aside(const char *folder, uint32_t format, bool covers_values) {
    pid_t child = fork();
    if (child < 0) return ERRNO_STATUS + errno;
    if (child == 0) {
        const int faults[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
        for (size_t i = 0; i < COUNT_OF(faults); i++) signal(faults[i], end_as_damaged);
        closefrom(0); /* It may outlive its parent, whose locks must not. */
        _exit(survey_store(folder, format, covers_values));
    }
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return ERRNO_STATUS + errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : ERRNO_STATUS + EINTR;
}

static bool has_data(const char *folder) {
    char *path = memory_format("%s/data.mdb", folder);
    struct stat facts;
    bool is_there = stat(path, &facts) == 0 ? facts.st_size > 0 : errno != ENOENT;
    free(path);
    return is_there;
}

enum store_verdict store_check(const char *folder, uint32_t format, bool covers_values,
                               struct error *err) {
    int status = has_data(folder) ? survey_aside(folder, format, covers_values) : STORE_EMPTY;
    if (status >= ERRNO_STATUS) {
        error_format(err, "cannot read the store in %s: %s", folder,
                     strerror(status - ERRNO_STATUS));
        return STORE_UNREADABLE;
    }
    if (status == STORE_FOREIGN) {
        error_format(err, "%s was written by a newer darn; use that release to open it", folder);
    } else if (status != STORE_SOUND) {
        error_format(err,
                     "the store in %s is damaged, and has been left as it is; restore it from "
                     "a copy, or run the job anew",
                     folder);
    }
    return status;
}
