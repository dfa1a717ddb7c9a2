#pragma once

/* What folds the values of one key into one. */
enum combiner { COMBINE_NONE, COMBINE_SUM, COMBINE_MIN, COMBINE_MAX, COMBINE_FUNCTION };
