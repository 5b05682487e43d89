/* Settings from the environment. */
#include "base/environment.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct word {
    const char *start;
    int length;
} word;

static word trimmed_value(const char *name) {
    static const char padding[] = " \t\r\n\"'";
    const char *value = getenv(name);
    if (!value)
        return (word){"", 0};
    value += strspn(value, padding);
    size_t length = strlen(value);
    while (length > 0 && strchr(padding, value[length - 1]))
        length--;
    return (word){value, (int)length};
}

wingbeat_status wb_environment_choice(const char *name, const char *choices, int *choice) {
    const word value = trimmed_value(name);
    if (value.length == 0)
        return WINGBEAT_OK;
    const char *next = choices;
    for (int place = 0; *next; place++) {
        const size_t length = strcspn(next, "|");
        if (length == (size_t)value.length && strncasecmp(next, value.start, length) == 0) {
            *choice = place;
            return WINGBEAT_OK;
        }
        next += length + (next[length] == '|');
    }
    return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s is \"%.*s\", but must be one of %s", name,
                   value.length, value.start, choices);
}

wingbeat_status wb_environment_count(const char *name, int64_t *count) {
    const word value = trimmed_value(name);
    if (value.length == 0)
        return WINGBEAT_OK;
    char *end;
    const long long number = strtoll(value.start, &end, 10);
    if (end != value.start + value.length || number < 0)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s is \"%.*s\", but must be a whole number from 0",
                       name, value.length, value.start);
    *count = number;
    return WINGBEAT_OK;
}
