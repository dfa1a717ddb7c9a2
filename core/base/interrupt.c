#include "core/base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t requested, lasting;

void interrupt_request(bool is_lasting) {
    if (is_lasting) lasting = true;
    requested = true;
}

bool interrupt_is_requested(void) {
    return requested || lasting;
}

bool interrupt_is_lasting(void) {
    return lasting;
}

void interrupt_clear(void) {
    requested = false;
}
