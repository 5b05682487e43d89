#include "base/environment.h"

#include "base/word.h"

wingbeat_status wb_environment_choice(const char *name, const char *choices, int *choice) {
    const wb_word value = wb_environment_word(name);
    if (!*value.text)
        return WINGBEAT_OK;
    const int place = wb_choice_of(value.text, choices);
    if (place < 0)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s is \"%s\", but must be one of %s", name,
                       value.text, choices);
    *choice = place;
    return WINGBEAT_OK;
}

wingbeat_status wb_environment_count(const char *name, int64_t *count) {
    const wb_word value = wb_environment_word(name);
    if (!*value.text)
        return WINGBEAT_OK;
    const int64_t number = wb_count_of(value.text);
    if (number < 0)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s is \"%s\", but must be a whole number from 0",
                       name, value.text);
    *count = number;
    return WINGBEAT_OK;
}
