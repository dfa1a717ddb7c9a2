/* The layout of a result that is a folder. */
#pragma once

#include "storage/fs/filesystem.h"
#include "storage/outlet/destination.h"

/* Names have five digits, and a sixth would break their order. */
enum { PARTS_LAST_INDEX = 99999 };

/* Where the parts wait inside the draft. Released with free(). */
char *parts_draft_folder(const struct destination *destination);
/* Released with free(). */
char *parts_name(const struct output_shape *shape, unsigned index);

/* Fails if replacing `folder` would lose anything but parts. */
bool parts_check_replaceable(const char *folder, struct error *err);
/* The same for a remote folder, which may also hold marks and drafts. Gives its parts. */
bool parts_list_remote(const char *folder, struct arena *arena, struct file_entry_list *parts,
                       struct error *err);
