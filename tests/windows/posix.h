/* The few calls of POSIX that the tests' shared code makes and MinGW lacks. */
#include <stdlib.h>
#include <string.h>

#define PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP PTHREAD_RECURSIVE_MUTEX_INITIALIZER

static inline char *strsep(char **list, const char *separators) {
    char *first = *list, *end = first ? strpbrk(first, separators) : NULL;
    if (end)
        *end = '\0';
    *list = end ? end + 1 : NULL;
    return first;
}

static inline char *strndup(const char *text, size_t most) {
    char *copy = calloc(strnlen(text, most) + 1, 1);
    return copy ? memcpy(copy, text, strnlen(text, most)) : NULL;
}
