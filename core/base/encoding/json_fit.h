/* Finds what json_append() could write only by changing it. */
#pragma once

#include "core/base/encoding/pack.h"

enum json_fit { JSON_FITS, JSON_NOT_FINITE, JSON_NOT_UTF8 };

enum json_fit json_fit_of(const msgpack_object *value);
