/* A batch along an array's last axis sets all of its strides, so each width would take a plan of
 * its own. Strips of a fixed number of columns, packed in the work area, all take the same one. */
#ifndef WINGBEAT_PYTHON_STRIPS_H
#define WINGBEAT_PYTHON_STRIPS_H

#include "job.h"

#define STRIP_ALIGNMENT 64

/* Columns `first` to `first + width` of one item along the first axis. Some may lie past the end.
 */
typedef struct strip {
    Py_ssize_t item, first, width;
} strip;

/* The arrays have at least 3 axes, and are not empty. The size is a multiple of the alignment. */
size_t strip_bytes(const Py_buffer *array, Py_ssize_t width);

/* Columns past the end are packed as zeros, and are not unpacked. */
void strip_pack(const Py_buffer *array, strip s, char *packed);
void strip_unpack(const Py_buffer *array, strip s, char *packed);

#endif
