#include "core/model/version.h"

DEFINE_SCHEMA(source_file, FIELD(source_file, name), FIELD(source_file, module),
              FIELD(source_file, path), FIELD(source_file, text), FIELD(source_file, is_edited),
              FIELD(source_file, origin));

DEFINE_SCHEMA(version, FIELD(version, number), FIELD(version, created_ms), FIELD(version, note),
              FIELD_LIST_OF(version, files, source_file), FIELD_LIST(version, overrides),
              FIELD(version, params), FIELD_STRUCT_OF(version, shape, job_shape),
              FIELD_LIST_OF(version, side_files, side_file),
              FIELD_LIST_OF(version, c_modules, side_file));

void source_file_edit(struct source_file *file, struct slice text) {
    struct slice origin = source_file_origin(file);
    file->is_edited = !slice_equal(origin, text);
    file->origin = file->is_edited ? origin : (struct slice){0};
    file->text = text;
}

const struct source_file *version_file_named(const struct version *version, const char *name) {
    LIST_EACH (file, &version->files) {
        if (strcmp(file->name, name) == 0) return file;
    }
    return NULL;
}

const struct source_file *version_module(const struct version *version, const char *module) {
    LIST_EACH (file, &version->files) {
        if (strcmp(file->module, module) == 0) return file;
    }
    return NULL;
}
