/* Follows a page of the manual as its reader would. docs/architecture.md gives the conventions. */
#pragma once

/* Writes the page's named blocks to files, and runs its blocks of `kind` on a terminal, in order.
 * The test fails wherever the page shows something else. Call it once, after darn_setup(). */
void transcript_follow(const char *path, const char *kind);
