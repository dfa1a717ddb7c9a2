/* A page of the manual, cut into prose and code. docs/architecture.md gives the conventions. */
#pragma once

#include "core/base/list.h"

struct page_block {
    const char *kind;  /* What follows its fence. "" for an indented line, which is a block too. */
    const char *text;  /* If its first line is "...", with the block that it continues in front. */
    const char *file;  /* The name that a comment on its first line gives it, or NULL. */
    const char *place; /* As in "docs/jobs.md:12". */
    bool is_continued;
};

DEFINE_LIST(page_block_list, struct page_block);

struct page {
    const char *path;  /* Within the repository. */
    const char *prose; /* All that is in no block. */
    struct page_block_list blocks;
};

struct page page_read(struct arena *arena, const char *path);
/* The README, and all pages below docs/. */
struct text_list page_paths(struct arena *arena);

/* Takes `prefix` off the front of `line`, if it is there. */
bool page_take_prefix(struct slice *line, const char *prefix);
