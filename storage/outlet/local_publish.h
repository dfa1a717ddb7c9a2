/* Moves a local draft into place. */
#pragma once

#include "storage/outlet/destination.h"

bool local_publish(const struct destination *destination, struct error *err);
void local_abandon(const struct destination *destination);
