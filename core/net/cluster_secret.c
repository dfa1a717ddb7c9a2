#include "core/net/cluster_secret.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/shell.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOW_TO_GET_IT "copy the file that 'darn master' made"

enum {
    DIGITS = 2 * CLUSTER_SECRET_BYTES,
    /* They also tell a shared secret from whatever else a shell left open under its number. */
    SEALS = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE,
};

static unsigned char secret[CLUSTER_SECRET_BYTES];
static bool is_set;

const unsigned char *cluster_secret(void) {
    return is_set ? secret : NULL;
}

char *cluster_secret_path(const char *given, const char *home) {
    const char *named = given ? given : getenv(CLUSTER_SECRET_VARIABLE);
    return named && *named ? memory_copy_text(named)
                           : memory_format("%s/" CLUSTER_SECRET_FILE, home);
}

/* Only a generated key is taken: a recorded handshake lets anyone test guesses at a password. */
static bool decode(const char *path, char *text, size_t size, struct error *err) {
    while (size > 0 && isspace((unsigned char)text[size - 1])) size--;
    text[size] = '\0';
    if (size != DIGITS || strspn(text, "0123456789abcdefABCDEF") != DIGITS) {
        return error_set(err, "%s %s, which has %d hexadecimal digits; " HOW_TO_GET_IT, path,
                         size < DIGITS ? "is too short for a secret" : "does not hold a secret",
                         DIGITS);
    }
    for (size_t i = 0; i < sizeof secret; i++) {
        secret[i] = (unsigned char)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    }
    is_set = true;
    return true;
}

static bool read_open_file(const char *path, int descriptor, struct error *err) {
    struct stat facts;
    char text[2 * DIGITS];
    ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, text, sizeof text - 1));
    if (size < 0 || fstat(descriptor, &facts) < 0) {
        return error_set_errno(err, "cannot read the secret in %s", path);
    }
    if (facts.st_mode & (S_IRWXG | S_IRWXO)) {
        struct arena arena = {0};
        error_format(err, "the secret in %s is open to other users; run: chmod 600 %s", path,
                     shell_path(path, &arena));
        arena_free(&arena);
        return false;
    }
    return decode(path, text, (size_t)size, err);
}

static bool read_file(const char *path, struct error *err) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT) {
        return error_set(err,
                         "there is no secret in %s; " HOW_TO_GET_IT " to this machine, and name it "
                         "with --secret-file or $" CLUSTER_SECRET_VARIABLE,
                         path);
    }
    if (descriptor < 0) return error_set_errno(err, "cannot read the secret in %s", path);
    bool ok = read_open_file(path, descriptor, err);
    close(descriptor);
    return ok;
}

static bool write_new_secret(int descriptor) {
    unsigned char bytes[CLUSTER_SECRET_BYTES];
    if (getentropy(bytes, sizeof bytes) < 0) return false;
    char text[DIGITS + 1];
    for (size_t i = 0; i < sizeof bytes; i++) snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    text[DIGITS] = '\n';
    return file_write_all(descriptor, (struct slice){text, sizeof text}) && fsync(descriptor) == 0;
}

/* The file appears whole, and of two processes that race both end with the winner's. */
static bool generate(const char *path, struct error *err) {
    char *draft = memory_format("%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    bool ok = (descriptor >= 0 && write_new_secret(descriptor) &&
               (link(draft, path) == 0 || errno == EEXIST)) ||
              error_set_errno(err, "cannot write a secret to %s", path);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(draft);
    }
    free(draft);
    return ok && file_sync_parent(path, err);
}

bool cluster_secret_load(const char *given, const char *home, struct error *err) {
    if (is_set) return true;
    char *path = cluster_secret_path(given, home);
    bool ok = read_file(path, err);
    free(path);
    return ok;
}

bool cluster_secret_create(const char *given, const char *home, struct error *err) {
    if (is_set) return true;
    char *path = cluster_secret_path(given, home);
    bool ok = (access(path, F_OK) == 0 || generate(path, err)) && read_file(path, err);
    free(path);
    return ok;
}

int cluster_secret_share(void) {
    int memory = is_set ? memfd_create("darn-secret", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
    if (memory < 0) return -1;
    bool ok = file_write_all(memory, (struct slice){(const char *)secret, sizeof secret}) &&
              fcntl(memory, F_ADD_SEALS, SEALS) == 0;
    int shared = ok ? fcntl(memory, F_DUPFD_CLOEXEC, CLUSTER_SECRET_DESCRIPTOR + 1) : -1;
    close(memory);
    return shared;
}

void cluster_secret_inherit(void) {
    int seals = fcntl(CLUSTER_SECRET_DESCRIPTOR, F_GET_SEALS);
    if (seals < 0 || (seals & SEALS) != SEALS) return;
    is_set = pread(CLUSTER_SECRET_DESCRIPTOR, secret, sizeof secret, 0) == sizeof secret;
    close(CLUSTER_SECRET_DESCRIPTOR);
}
