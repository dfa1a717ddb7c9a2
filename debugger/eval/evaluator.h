/* The process in which a node runs what users type. It outlasts each evaluation. */
#pragma once

/* Answers each EVALUATE from the worker at the other end of `channel` with EVALUATED, until that
 * closes. What it prints goes back to the user. INTERRUPT_SIGNAL ends an evaluation; one that does
 * not end soon after is killed. Returns the process's exit status. */
int evaluator_main(int channel);
