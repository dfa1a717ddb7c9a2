/* Criterion starts libgit2 in every test's process, and libgit2 then parses all of the system's
 * certificates, which takes longer than most tests. Only the diffs of <criterion/new/assert.h> need
 * it, and no test uses those. */

int git_libgit2_init(void) {
    return 1;
}

int git_libgit2_shutdown(void) {
    return 0;
}
