/* The spectrum of real data has the symmetry X[-k] = conj(X[k]). So a full spectrum costs only a
 * real transform, which writes half of it, and a copy. */
#ifndef WINGBEAT_PYTHON_MIRROR_H
#define WINGBEAT_PYTHON_MIRROR_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* An array of complex numbers. */
typedef struct spectrum {
    void *data;
    bool is_double;
    int ndim;
    const ssize_t *shape, *strides; /* strides in bytes */
    uint64_t transformed;           /* a bit for each axis */
    int halved;                     /* the axis on which only bins 0 to n/2 are there */
} spectrum;

/* Fills in the other bins. */
void mirror(const spectrum *s);

#endif
