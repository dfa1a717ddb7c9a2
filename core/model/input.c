#include "core/model/input.h"

DEFINE_SCHEMA(input_file, FIELD(input_file, name), FIELD(input_file, path),
              FIELD(input_file, origin), FIELD(input_file, input), FIELD(input_file, size),
              FIELD(input_file, modified_ns), FIELD(input_file, fingerprint),
              FIELD(input_file, kind), FIELD(input_file, compression), FIELD(input_file, encoding),
              FIELD(input_file, ends_lines_with_cr), FIELD(input_file, header),
              FIELD(input_file, body_offset), FIELD(input_file, body_line),
              FIELD(input_file, separator), FIELD_LIST(input_file, headings));

DEFINE_SCHEMA(split, FIELD(split, first_file), FIELD(split, file_count), FIELD(split, part),
              FIELD(split, part_count), FIELD(split, record_limit), FIELD(split, start_offset),
              FIELD(split, end_offset), FIELD(split, start_line));

DEFINE_SCHEMA(input_plan, FIELD_LIST_OF(input_plan, files, input_file),
              FIELD_LIST_OF(input_plan, splits, split), FIELD(input_plan, partition_count));
