/* Strided arrays of any rank, as far as they are copied and weighed around a transform. */
#ifndef WINGBEAT_PYTHON_BOX_H
#define WINGBEAT_PYTHON_BOX_H

#include <stdint.h>

enum { INPUT, OUTPUT, SIDES };

/* NumPy's 64, and one for the two parts of a complex number. */
enum { MAX_DIMS = 65 };

/* One axis of two arrays. Strides are in bytes. */
typedef struct dim {
    int64_t n, strides[SIDES];
} dim;

/* Elements of `size` bytes, which need no alignment. There is at least one axis. */
void box_copy(const dim *dims, int count, const char *input, char *output, int size);

/* Multiplies the real numbers of the output. */
void box_scale(const dim *dims, int count, char *output, int size, double factor);

#endif
