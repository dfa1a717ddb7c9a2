/* A version is all that decides what a job does: its source, modules, side files and parameters. */
#pragma once

#include "core/model/shape/job.h"
#include "core/model/side_file.h"

struct source_file {
    const char *name;   /* What messages and stacks show. */
    const char *module; /* What `require` calls it; "" for the job. */
    const char *path;   /* Absolute, on the submitter's machine. */
    struct slice text;
    /* A redefinition or a rollback gives a text that the working file lacks. `origin` is then what
     * that file held, so that the edit can be told from later ones to the file. */
    bool is_edited;
    struct slice origin;
};
DEFINE_LIST(source_file_list, struct source_file);
extern const struct schema source_file_schema;

/* What the working file held when it was last read. */
static inline struct slice source_file_origin(const struct source_file *file) {
    return file->is_edited ? file->origin : file->text;
}

/* Gives the file another text, as an edit of its origin. */
void source_file_edit(struct source_file *file, struct slice text);

struct version {
    uint32_t number; /* From 1. */
    uint64_t created_ms;
    const char *note;              /* How it came about, as in "1 file changed". */
    struct source_file_list files; /* The job, then its modules in order of module name. */
    struct text_list overrides;    /* Each "name=value"; a later one wins. */
    struct packed params; /* The defaults with the overrides applied: a map, keys sorted. */
    struct job_shape shape;
    struct side_file_list side_files;
    struct side_file_list c_modules; /* Kept as side files are. Each `key` is a module's name. */
};
DEFINE_LIST(version_list, struct version);
extern const struct schema version_schema;

/* Each returns NULL if there is no such file. */
const struct source_file *version_file_named(const struct version *version, const char *name);
const struct source_file *version_module(const struct version *version, const char *module);
