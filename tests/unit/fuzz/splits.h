/* Reads a file as a run's tasks would. */
#pragma once

#include "storage/input/lines.h"

/* Describes a file that holds `*input`. Now and then it first puts lines that end in `filler`
 * before that, so that it straddles the end of a reader's first block. False if the file is
 * refused, or is compressed. */
bool splits_make_file(struct slice *input, const char *filler, const struct input_shape *shape,
                      struct input_file *file);

/* Requires that the file gives the same lines at the same places at several split sizes, whether
 * they are read or skipped to. Returns those that hold `contains`, each with a newline. */
struct slice splits_read(struct input_file *file, struct slice contains, unsigned some_size);
