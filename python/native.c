/* wingbeat._native. The arguments of a job are resolved in Python, once for each layout; this is
 * what remains to do on every call. Plain transforms of NumPy arrays take plain.c instead. */
#include "box.h"
#include "cache.h"
#include "mirror.h"
#include "plain.h"

#include <string.h>

/* A convolution's filter is its only operand. */
enum { OPERANDS = SIDES, MAX_ARRAYS = OPERANDS + WINGBEAT_MAX_OPERANDS };

typedef struct request {
    const job *job;
    void *stream, *work, *arrays[MAX_ARRAYS];
    double scalars[WINGBEAT_MAX_SCALARS];
} request;

static wingbeat_status call(const request *r) {
    const job *j = r->job;
    wingbeat_call call = {.size = sizeof call,
                          .input = r->arrays[INPUT],
                          .output = r->arrays[OUTPUT],
                          .work = r->work,
                          .stream = r->stream,
                          .scale = j->scale,
                          .direction = (wingbeat_direction)j->direction};
    if (j->plan) {
        call.operands = (const void *const *)&r->arrays[OPERANDS];
        call.scalars = r->scalars;
        return wingbeat_execute(j->plan, &call);
    }
    call.work = (char *)r->work + j->spectrum_bytes;
    wingbeat_call prepare = call;
    prepare.input = r->arrays[OPERANDS];
    call.spectrum = prepare.output = r->work;
    const wingbeat_status status = wingbeat_convolution_prepare(j->convolution, &prepare);
    return status == WINGBEAT_OK ? wingbeat_convolve(j->convolution, &call) : status;
}

static PyObject *execute(const request *r) {
    PyThreadState *thread = PyEval_SaveThread();
    const wingbeat_status status = call(r);
    PyEval_RestoreThread(thread);
    return status == WINGBEAT_OK ? Py_NewRef(Py_None) : raise_status(status);
}

static PyObject *execute_on_host(request *r) {
    work_area area;
    if (!work_take(&area, r->job->work_bytes))
        return NULL;
    r->work = area.data;
    PyObject *result = execute(r);
    work_give(area);
    return result;
}

/* Reads the job, which is the first argument, and the scalars, which are the last. The arrays
 * start at `first`. */
static bool start(request *r, PyObject *const *arguments, Py_ssize_t count, int first) {
    if (count > 0 && !(r->job = job_in(arguments[0])))
        return false;
    if (!r->job || count != first + OPERANDS + r->job->operand_count + r->job->given_scalars) {
        PyErr_SetString(PyExc_TypeError, "the job takes another number of arrays or scalars");
        return false;
    }
    memcpy(r->scalars, r->job->scalars, sizeof r->scalars);
    for (int i = 0; i < r->job->given_scalars; i++)
        r->scalars[i] = PyFloat_AsDouble(arguments[count - r->job->given_scalars + i]);
    return !PyErr_Occurred();
}

static PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    request r = {0};
    if (!start(&r, arguments, count, 1))
        return NULL;
    Py_buffer views[MAX_ARRAYS];
    const int arrays = OPERANDS + r.job->operand_count;
    int held = 0;
    for (; held < arrays; held++) {
        if (PyObject_GetBuffer(arguments[held + 1], &views[held],
                               held == OUTPUT ? PyBUF_STRIDED : PyBUF_STRIDED_RO) < 0)
            break;
        r.arrays[held] = views[held].buf;
    }
    PyObject *result = held == arrays ? execute_on_host(&r) : NULL;
    while (held > 0)
        PyBuffer_Release(&views[--held]);
    return result;
}

static bool to_address(PyObject *number, void **result) {
    return (*result = PyLong_AsVoidPtr(number)) || !PyErr_Occurred();
}

static PyObject *enqueue(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    request r = {0};
    if (!start(&r, arguments, count, 3) || !to_address(arguments[1], &r.stream) ||
        !to_address(arguments[2], &r.work))
        return NULL;
    for (int i = 0; i < OPERANDS + r.job->operand_count; i++)
        if (!to_address(arguments[3 + i], &r.arrays[i]))
            return NULL;
    return r.job->on_host ? execute_on_host(&r) : execute(&r);
}

static PyObject *mirror_array(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *array;
    unsigned long long transformed;
    int halved;
    Py_buffer view;
    if (!PyArg_ParseTuple(arguments, "OKi", &array, &transformed, &halved) ||
        PyObject_GetBuffer(array, &view, PyBUF_STRIDED) < 0)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    mirror(&(spectrum){view.buf, view.itemsize == 2 * sizeof(double), view.ndim, view.shape,
                       view.strides, transformed, halved});
    PyEval_RestoreThread(thread);
    PyBuffer_Release(&view);
    Py_RETURN_NONE;
}

static PyObject *work_size(PyObject *module, PyObject *capsule) {
    (void)module;
    const job *j = job_in(capsule);
    return j ? PyLong_FromSize_t(j->work_bytes) : NULL;
}

static PyObject *describe(PyObject *module, PyObject *capsule) {
    (void)module;
    const job *j = job_in(capsule);
    if (!j)
        return NULL;
    const size_t bytes = wingbeat_plan_describe(j->plan, NULL, 0) + 1;
    char *text = PyMem_Malloc(bytes);
    if (!text)
        return PyErr_NoMemory();
    wingbeat_plan_describe(j->plan, text, bytes);
    PyObject *result = PyUnicode_FromString(text);
    PyMem_Free(text);
    return result;
}

static PyObject *log_plan(PyObject *module, PyObject *text) {
    (void)module;
    const char *entry = PyUnicode_AsUTF8AndSize(text, NULL);
    if (!entry)
        return NULL;
    wingbeat_log(WINGBEAT_LOG_PLAN, "%s", entry);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"plan", job_of_plan, METH_VARARGS, NULL},
    {"convolution", job_of_convolution, METH_VARARGS, NULL},
    {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
    {"enqueue", (PyCFunction)(void (*)(void))enqueue, METH_FASTCALL, NULL},
    {"transform", (PyCFunction)(void (*)(void))plain_transform, METH_FASTCALL, NULL},
    {"plans_made", count_plans_made, METH_NOARGS, NULL},
    {"mirror", mirror_array, METH_VARARGS, NULL},
    {"work_size", work_size, METH_O, NULL},
    {"describe", describe, METH_O, NULL},
    {"log", log_plan, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_native", .m_methods = methods};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddStringConstant(module, "version", wingbeat_version()) < 0 ||
                   !cache_add_to(module)))
        Py_CLEAR(module);
    return module;
}
