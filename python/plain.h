#ifndef WINGBEAT_PYTHON_PLAIN_H
#define WINGBEAT_PYTHON_PLAIN_H

#include "job.h"

/* _native.transform, whose arguments are in _native.pyi. */
PyObject *plain_transform(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

#endif
