/* wingbeat._native: makes and runs plans of the native API. Arguments are resolved in Python, once
 * for each layout; this is what remains to do on every call. */
#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#include "mirror.h"

#include <stdbool.h>
#include <stdlib.h>
#include <wingbeat.h>

#define CAPSULE "wingbeat.job"

/* Up to this size, the work area of one call on the CPU is kept for the next, since fresh pages
 * cost as much as the transform. */
#define MAX_SPARE_BYTES ((size_t)256 << 20)

/* A transform, or a convolution whose prepared filter comes first in the work area. */
typedef struct job {
    wingbeat_plan *plan;
    wingbeat_convolution *convolution;
    size_t spectrum_bytes, work_bytes;
    double scale;
    int direction;
} job;

/* Lengths or strides. The library refuses a count that is past its limits. */
typedef struct integers {
    int count;
    int64_t at[64];
} integers;

static int to_integers(PyObject *list, void *result) {
    integers *to = result;
    const Py_ssize_t count = PyList_Size(list);
    for (to->count = 0; to->count < count && to->count < 64; to->count++)
        if ((to->at[to->count] = PyLong_AsLongLong(PyList_GetItem(list, to->count))) == -1 &&
            PyErr_Occurred())
            return 0;
    return count >= 0;
}

static PyObject *raise_status(wingbeat_status status) {
    const bool mistake = status == WINGBEAT_ERROR_ARGUMENT || status == WINGBEAT_ERROR_SIZE ||
                         status == WINGBEAT_ERROR_ALIGNMENT;
    PyErr_SetString(mistake                           ? PyExc_ValueError
                    : status == WINGBEAT_ERROR_MEMORY ? PyExc_MemoryError
                                                      : PyExc_RuntimeError,
                    wingbeat_last_error());
    return NULL;
}

static void release(const job *j) {
    wingbeat_plan_destroy(j->plan);
    wingbeat_convolution_destroy(j->convolution);
}

static void destroy(PyObject *capsule) {
    job *j = PyCapsule_GetPointer(capsule, CAPSULE);
    release(j);
    PyMem_Free(j);
}

static PyObject *wrap(const job *made) {
    job *j = PyMem_Malloc(sizeof *j);
    PyObject *capsule = j ? PyCapsule_New(j, CAPSULE, destroy) : PyErr_NoMemory();
    if (j && capsule) {
        *j = *made;
    } else {
        release(made);
        PyMem_Free(j);
    }
    return capsule;
}

static PyObject *plan(PyObject *module, PyObject *arguments) {
    (void)module;
    job j = {0};
    int kind, r2r, precision, device, threads, may_destroy;
    integers shape, count, in, out, batch, batch_in, batch_out;
    if (!PyArg_ParseTuple(arguments, "iiidiiipO&O&(O&O&)O&(O&O&)", &kind, &r2r, &j.direction,
                          &j.scale, &precision, &device, &threads, &may_destroy, to_integers,
                          &shape, to_integers, &count, to_integers, &in, to_integers, &out,
                          to_integers, &batch, to_integers, &batch_in, to_integers, &batch_out))
        return NULL;
    wingbeat_r2r kinds[WINGBEAT_MAX_RANK];
    for (int a = 0; a < WINGBEAT_MAX_RANK; a++)
        kinds[a] = (wingbeat_r2r)r2r;
    const wingbeat_problem problem = {.size = sizeof problem,
                                      .kind = (wingbeat_kind)kind,
                                      .precision = (wingbeat_precision)precision,
                                      .device = device,
                                      .flags = WINGBEAT_ONLY_OUT_OF_PLACE |
                                               (may_destroy ? WINGBEAT_MAY_DESTROY_INPUT : 0),
                                      .rank = shape.count,
                                      .batch_rank = batch.count,
                                      .shape = shape.at,
                                      .input_strides = in.at,
                                      .output_strides = out.at,
                                      .batch_shape = batch.at,
                                      .batch_input_strides = batch_in.at,
                                      .batch_output_strides = batch_out.at,
                                      .threads = threads,
                                      .input_count = count.at,
                                      .r2r = r2r ? kinds : NULL};
    PyThreadState *thread = PyEval_SaveThread();
    const wingbeat_status status = wingbeat_plan_create(&problem, &j.plan);
    PyEval_RestoreThread(thread);
    if (status != WINGBEAT_OK)
        return raise_status(status);
    j.work_bytes = wingbeat_plan_work_size(j.plan);
    return wrap(&j);
}

static PyObject *convolution(PyObject *module, PyObject *arguments) {
    (void)module;
    job j = {0};
    int mode, real, precision, device, threads;
    integers shape, filter_shape, in, filter, out, batch, batch_in, batch_filter, batch_out;
    if (!PyArg_ParseTuple(arguments, "ipiiiO&O&(O&O&O&)O&(O&O&O&)", &mode, &real, &precision,
                          &device, &threads, to_integers, &shape, to_integers, &filter_shape,
                          to_integers, &in, to_integers, &filter, to_integers, &out, to_integers,
                          &batch, to_integers, &batch_in, to_integers, &batch_filter, to_integers,
                          &batch_out))
        return NULL;
    const wingbeat_convolution_problem problem = {.size = sizeof problem,
                                                  .mode = (wingbeat_mode)mode,
                                                  .precision = (wingbeat_precision)precision,
                                                  .device = device,
                                                  .flags = real ? WINGBEAT_REAL : 0,
                                                  .rank = shape.count,
                                                  .batch_rank = batch.count,
                                                  .shape = shape.at,
                                                  .filter_shape = filter_shape.at,
                                                  .input_strides = in.at,
                                                  .filter_strides = filter.at,
                                                  .output_strides = out.at,
                                                  .batch_shape = batch.at,
                                                  .batch_input_strides = batch_in.at,
                                                  .batch_filter_strides = batch_filter.at,
                                                  .batch_output_strides = batch_out.at,
                                                  .threads = threads};
    PyThreadState *thread = PyEval_SaveThread();
    const wingbeat_status status = wingbeat_convolution_create(&problem, &j.convolution);
    PyEval_RestoreThread(thread);
    if (status != WINGBEAT_OK)
        return raise_status(status);
    j.spectrum_bytes = wingbeat_convolution_spectrum_size(j.convolution);
    j.work_bytes = j.spectrum_bytes + wingbeat_convolution_work_size(j.convolution);
    return wrap(&j);
}

typedef enum address { INPUT, OUTPUT, FILTER, WORK, STREAM, ADDRESSES } address;

static wingbeat_status call(const job *j, void *const at[ADDRESSES]) {
    wingbeat_call call = {.size = sizeof call,
                          .input = at[INPUT],
                          .output = at[OUTPUT],
                          .work = at[WORK],
                          .stream = at[STREAM],
                          .scale = j->scale,
                          .direction = (wingbeat_direction)j->direction};
    if (j->plan)
        return wingbeat_execute(j->plan, &call);
    call.work = (char *)at[WORK] + j->spectrum_bytes;
    wingbeat_call prepare = call;
    prepare.input = at[FILTER];
    call.spectrum = prepare.output = at[WORK];
    const wingbeat_status status = wingbeat_convolution_prepare(j->convolution, &prepare);
    return status == WINGBEAT_OK ? wingbeat_convolve(j->convolution, &call) : status;
}

static PyObject *execute(const job *j, void *const at[ADDRESSES]) {
    PyThreadState *thread = PyEval_SaveThread();
    const wingbeat_status status = call(j, at);
    PyEval_RestoreThread(thread);
    return status == WINGBEAT_OK ? Py_NewRef(Py_None) : raise_status(status);
}

static PyObject *execute_on_host(const job *j, void *at[ADDRESSES]) {
    /* The interpreter's lock guards the spare, and a call takes it away before letting go. */
    static struct area {
        void *data;
        size_t bytes;
    } spare;
    struct area area = spare;
    spare = (struct area){0};
    if (area.bytes < j->work_bytes) {
        free(area.data);
        area = (struct area){malloc(j->work_bytes), j->work_bytes};
        if (!area.data)
            return PyErr_NoMemory();
    }
    at[WORK] = area.data;
    PyObject *result = execute(j, at);
    if (spare.data || area.bytes > MAX_SPARE_BYTES)
        free(area.data);
    else
        spare = area;
    return result;
}

static PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    if (count < 3 || count > 4)
        return PyErr_Format(PyExc_TypeError, "run takes a job and 2 or 3 arrays");
    const job *j = PyCapsule_GetPointer(arguments[0], CAPSULE);
    Py_buffer views[3];
    void *at[ADDRESSES] = {0};
    int held = 0;
    for (; j && held < count - 1; held++) {
        if (PyObject_GetBuffer(arguments[held + 1], &views[held],
                               held == OUTPUT ? PyBUF_STRIDED : PyBUF_STRIDED_RO) < 0)
            break;
        at[held] = views[held].buf;
    }
    PyObject *result = held == count - 1 ? execute_on_host(j, at) : NULL;
    while (held > 0)
        PyBuffer_Release(&views[--held]);
    return result;
}

static int to_job(PyObject *capsule, void *result) {
    return (*(job **)result = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

static int to_address(PyObject *number, void *result) {
    return (*(void **)result = PyLong_AsVoidPtr(number)) || !PyErr_Occurred();
}

static PyObject *enqueue(PyObject *module, PyObject *arguments) {
    (void)module;
    job *j;
    void *at[ADDRESSES] = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&|O&", to_job, &j, to_address, &at[STREAM],
                          to_address, &at[WORK], to_address, &at[INPUT], to_address, &at[OUTPUT],
                          to_address, &at[FILTER]))
        return NULL;
    return execute(j, at);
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
    job *j;
    return to_job(capsule, &j) ? PyLong_FromSize_t(j->work_bytes) : NULL;
}

static PyObject *describe(PyObject *module, PyObject *capsule) {
    (void)module;
    job *j;
    if (!to_job(capsule, &j))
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

static PyMethodDef methods[] = {
    {"plan", plan, METH_VARARGS, NULL},
    {"convolution", convolution, METH_VARARGS, NULL},
    {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
    {"enqueue", enqueue, METH_VARARGS, NULL},
    {"mirror", mirror_array, METH_VARARGS, NULL},
    {"work_size", work_size, METH_O, NULL},
    {"describe", describe, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_native", .m_methods = methods};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", wingbeat_version()) < 0)
        Py_CLEAR(module);
    return module;
}
