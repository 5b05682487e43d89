/* What a sample of a case's output should be, from the definition, in long double. */
#ifndef WINGBEAT_CLI_REFERENCE_H
#define WINGBEAT_CLI_REFERENCE_H

#include "numbers.h"

typedef struct reference {
    int count;
    int64_t *places; /* in the output, counting real numbers */
    long double *values;
} reference;

/* The input is noise(i) wherever `input` counts number i, and 0 elsewhere. */
reference reference_make(const fft_case *c, const array *input, bool inverse);
void reference_free(reference *r);

/* The relative L2 error of the numbers found at r->places. */
double reference_error(const reference *r, const double *found);

/* The largest error that a right result may show. */
double reference_tolerance(const fft_case *c);

/* Fills `spectrum`, in host memory, with the filter that the reference assumes. */
void reference_spectrum(const fft_case *c, const array *spectrum);

#endif
