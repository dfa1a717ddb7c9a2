#include "core/model/side_file.h"

DEFINE_SCHEMA(side_file, FIELD(side_file, name), FIELD(side_file, path), FIELD(side_file, digest),
              FIELD_STRUCT_OF(side_file, input, input_shape), FIELD(side_file, key),
              FIELD(side_file, repeats_keys));

const struct side_file *side_file_named(const struct side_file_list *files, const char *name) {
    LIST_EACH (file, files) {
        if (strcmp(file->name, name) == 0) return file;
    }
    return NULL;
}
