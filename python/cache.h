/* What is kept between calls, within a limit in bytes: plans, and one work area for the CPU. The
 * interpreter's lock guards all of it. */
#ifndef WINGBEAT_PYTHON_CACHE_H
#define WINGBEAT_PYTHON_CACHE_H

#include "job.h"

/* A new reference. Null if there is none, or with an exception set. */
PyObject *cache_find(PyObject *key);

/* `is_cheap` says that it takes only microseconds to make again. False with an exception set. */
bool cache_keep(PyObject *key, PyObject *value, size_t bytes, bool is_cheap);

/* A bound on what a plan holds. test_cache.py checks it. */
size_t plan_bytes(const int64_t *lengths, int rank, bool is_double, wingbeat_kind kind,
                  wingbeat_r2r r2r);

typedef struct work_area {
    char *data;
    size_t bytes;
} work_area;

/* The area is the caller's alone until it is given back. False with an exception set. */
bool work_take(work_area *area, size_t bytes);
void work_give(work_area area);

/* Adds the functions of _native.pyi that concern the cache. False with an exception set. */
bool cache_add_to(PyObject *module);

#endif
