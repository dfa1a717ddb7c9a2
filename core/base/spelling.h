/* Finds text as it is, and as URLs, forms and JSON strings spell it. */
#pragma once

#include "core/base/slice.h"

/* The first part of `text` that spells `wanted`, which is not empty. Its `data` is NULL if there is
 * none. */
struct slice spelling_find(struct slice text, struct slice wanted);
