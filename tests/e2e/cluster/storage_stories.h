/* What must hold on S3 and on HDFS alike. Each story is the body of a test. */
#pragma once

#include "storage/outlet/destination.h"
#include "tests/e2e/engine_rig.h"

/* The test's own place on a server, and a rig's functions for it. */
struct far_place {
    const char *url;
    void (*put)(const char *local_file, const char *name);
    const char *(*read)(const char *name);
    /* The names in a folder, hidden ones too, with a space between. */
    const char *(*list)(const char *folder);
};

void story_begin(struct far_place place);
void story_put_text(const char *name, const char *text);
/* Writes the local files in/w0000 and on, which share some of their words. */
void story_write_words(int file_count);

void story_of_the_polls_repair(void);
void story_of_names_and_globs(void);
void story_of_formats(void);
void story_of_a_large_file(void);
void story_of_a_changed_file(void);
void story_of_a_folder_of_parts(void);
void story_of_refused_outputs(void);
void story_of_a_cancelled_run(void);
void story_of_the_file_system(void);

/* Seals a draft of `rows` for `name` in this process. It lasts until the test ends. */
struct destination story_seal_draft(const char *name, const char *rows);
void story_publish(const struct destination *destination);
