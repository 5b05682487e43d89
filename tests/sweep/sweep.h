/* A sweep is a numbered list of trials, and some processes that work through it. */
#ifndef TESTS_SWEEP_SWEEP_H
#define TESTS_SWEEP_SWEEP_H

#include "support/trial.h"

typedef struct options {
    const char *program;
    wingbeat_device device;
    unsigned kinds, precisions; /* a bit for each; 0 leaves the choice to the set */
    int64_t batch, points, seed, jobs, from, seconds, timeout, max_failures;
    bool plain, table, plans;
} options;

typedef struct sweep {
    trial *trials;
    int64_t count, capacity;
} sweep;

/* Appends the set that `words` begins with, and returns how many words it took, or 0 after printing
 * what is wrong with them. `words` ends in a null pointer. */
int sweep_add_set(sweep *s, const options *o, char **words);

/* Returns the exit status: 0 if all passed, 1 if any failed, 3 if it was stopped before that. */
int sweep_run(const sweep *s, const options *o);

/* Reads a whole number from 0, also in the form 2^24. */
bool parse_count(const char *text, int64_t *count);

#endif
