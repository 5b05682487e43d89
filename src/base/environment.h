/* Settings from the environment, read as base/word.h says. A variable that is unset or empty
 * changes nothing. Nor does a bad value, but that is a failure with a message. */
#ifndef WB_BASE_ENVIRONMENT_H
#define WB_BASE_ENVIRONMENT_H

#include "base/status.h"

/* Sets *choice to the place of the variable's value among `choices`, which is as in "a|b|c". */
wingbeat_status wb_environment_choice(const char *name, const char *choices, int *choice);

/* Sets *count to the variable's value, a whole number from 0. */
wingbeat_status wb_environment_count(const char *name, int64_t *count);

#endif
