/* A job is what Python holds of a plan or a convolution, in a capsule. */
#ifndef WINGBEAT_PYTHON_JOB_H
#define WINGBEAT_PYTHON_JOB_H

#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#include <stdbool.h>
#include <wingbeat.h>

/* A transform, or a convolution whose prepared filter comes first in the work area. */
typedef struct job {
    wingbeat_plan *plan;
    wingbeat_convolution *convolution;
    size_t spectrum_bytes, work_bytes;
    double scale;
    int direction;
    bool on_host;
    /* A call gives the first scalars. The rest are constants of the programs. */
    int operand_count, given_scalars;
    double scalars[WINGBEAT_MAX_SCALARS];
} job;

/* Lengths, strides or instructions. The library refuses a count that is past its limits. */
typedef struct integers {
    int count;
    int64_t at[3 * WINGBEAT_MAX_INSTRUCTIONS];
} integers;

/* Reads a list, for the format O&. */
int to_integers(PyObject *list, void *result);

/* The capsule of `j`, once that has been given a plan of the problem. */
PyObject *job_of_problem(const wingbeat_problem *problem, job *j);

/* _native.plans_made */
PyObject *count_plans_made(PyObject *module, PyObject *nothing);

/* _native.plan and _native.convolution, whose arguments are in _native.pyi. */
PyObject *job_of_plan(PyObject *module, PyObject *arguments);
PyObject *job_of_convolution(PyObject *module, PyObject *arguments);

/* Null, with an exception set, for any other object. */
const job *job_in(PyObject *capsule);

/* Sets the exception for a failed call of the library, and returns null. */
PyObject *raise_status(wingbeat_status status);

#endif
