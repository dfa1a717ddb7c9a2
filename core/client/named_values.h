/* A MessagePack map with names for keys, such as a version's parameters or a run's counters. */
#pragma once

#include "core/base/encoding/schema.h"

struct named_value {
    const char *name;
    struct packed value;
};
DEFINE_LIST(named_value_list, struct named_value);

/* In the map's order, in `arena`. What is not a map has no entries. */
struct named_value_list named_values_of(struct packed map, struct arena *arena);
const struct named_value *named_values_find(const struct named_value_list *values,
                                            const char *name);
