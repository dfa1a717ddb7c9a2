#include "debugger/patch/trial.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "debugger/patch/rerun.h"
#include "debugger/patch/transcript.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The steps, and then room for their texts, of which little is ever touched. */
static size_t shared_bytes(const struct trial *trial) {
    return trial->step_count * (sizeof *trial->steps + TRANSCRIPT_LIMIT_BYTES);
}

bool trial_start(struct trial *trial, struct error *err) {
    const struct excerpt_list *excerpts = &trial->plan->excerpts;
    trial->step_count = excerpt_last_step(&excerpts->items[excerpts->count - 1]) + 1;
    void *shared =
        mmap(NULL, shared_bytes(trial), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return error_set_errno(err, "making room to check the change");
    trial->steps = shared;
    /* A child that never gets going must not pass for idle. */
    trial->steps[0].state = STEP_RUNNING;
    trial->child = fork();
    if (trial->child == 0) {
        rerun_trial(trial, (char *)(trial->steps + trial->step_count));
        _exit(0);
    }
    return trial->child > 0 || error_set_errno(err, "starting a process to check the change");
}

static void describe_fate(struct trial *trial, size_t step, int status) {
    char *fate = trial->fate;
    if (!WIFSIGNALED(status)) {
        snprintf(fate, sizeof trial->fate, "it ended its process with status %d",
                 WEXITSTATUS(status));
    } else if (WTERMSIG(status) == SIGALRM) {
        snprintf(fate, sizeof trial->fate, "it had not finished after %s",
                 text_duration(rerun_step_limit_ms(trial->plan, step)).text);
    } else {
        snprintf(fate, sizeof trial->fate, "it crashed (%s)", strsignal(WTERMSIG(status)));
    }
}

void trial_finish(struct trial *trial) {
    if (trial->child <= 0) return;
    int status = 0;
    do {
        if (interrupt_is_requested()) kill(trial->child, SIGKILL);
    } while (waitpid(trial->child, &status, 0) < 0 && errno == EINTR);
    trial->child = 0;
    if (status == 0) return;
    /* If the last step had ended, the child died in that state's finalizers. */
    size_t last = trial->step_count - 1;
    while (trial->steps[last].state == STEP_UNTRIED) last--;
    describe_fate(trial, last, status);
    trial->steps[last] = (struct step){STEP_UNKNOWN, .text = slice_of_text(trial->fate)};
}

void trial_free(struct trial *trial) {
    trial_finish(trial);
    if (trial->steps) munmap(trial->steps, shared_bytes(trial));
}
