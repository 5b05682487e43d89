/* wingbeat._native: runs plans of the native API. Arguments are resolved in Python, once
 * for each layout; this is what remains to do on every call. */
#include "job.h"
#include "mirror.h"
#include "strips.h"

#include <stdlib.h>
#include <string.h>

/* A convolution's filter is its only operand. */
enum { INPUT, OUTPUT, OPERANDS, MAX_ARRAYS = OPERANDS + WINGBEAT_MAX_OPERANDS };

enum { PIECE_RADIX = 16, MAX_PIECES = 8 };

typedef struct request {
    const job *job;
    void *stream, *work, *arrays[MAX_ARRAYS];
    double scalars[WINGBEAT_MAX_SCALARS];
    size_t work_bytes;
    /* A batch in pieces: pieces[i] transforms PIECE_RADIX^i of its items, which lie `steps` apart.
     */
    const job *pieces[MAX_PIECES];
    int piece_count;
    Py_ssize_t items, steps[OPERANDS];
    /* Or a batch in strips, whose two sides open the work area. */
    Py_ssize_t strip_width;
    const Py_buffer *views;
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

static wingbeat_status call_pieces(request *r) {
    Py_ssize_t size = 1;
    for (int i = 1; i < r->piece_count; i++)
        size *= PIECE_RADIX;
    for (int i = r->piece_count - 1; i >= 0; i--, size /= PIECE_RADIX)
        for (r->job = r->pieces[i]; r->items >= size; r->items -= size) {
            const wingbeat_status status = call(r);
            if (status != WINGBEAT_OK)
                return status;
            for (int side = INPUT; side <= OUTPUT && r->items > size; side++)
                r->arrays[side] = (char *)r->arrays[side] + size * r->steps[side];
        }
    return WINGBEAT_OK;
}

static wingbeat_status call_strips(request *r) {
    const Py_buffer *in = &r->views[INPUT], *out = &r->views[OUTPUT];
    strip s = {.width = r->strip_width};
    r->arrays[INPUT] = (char *)r->work + -(uintptr_t)r->work % STRIP_ALIGNMENT;
    r->arrays[OUTPUT] = (char *)r->arrays[INPUT] + strip_bytes(in, s.width);
    r->work = (char *)r->arrays[OUTPUT] + strip_bytes(out, s.width);
    for (; s.item < in->shape[0]; s.item++)
        for (s.first = 0; s.first < in->shape[in->ndim - 1]; s.first += s.width) {
            strip_pack(in, s, r->arrays[INPUT]);
            const wingbeat_status status = call(r);
            if (status != WINGBEAT_OK)
                return status;
            strip_unpack(out, s, r->arrays[OUTPUT]);
        }
    return WINGBEAT_OK;
}

static PyObject *execute(request *r) {
    PyThreadState *thread = PyEval_SaveThread();
    const wingbeat_status status = r->piece_count   ? call_pieces(r)
                                   : r->strip_width ? call_strips(r)
                                                    : call(r);
    PyEval_RestoreThread(thread);
    return status == WINGBEAT_OK ? Py_NewRef(Py_None) : raise_status(status);
}

/* The work area of one call on the CPU is kept for the next, since fresh pages cost as much as the
 * transform. The interpreter's lock guards it, and a call takes it away before letting go. */
static struct area {
    void *data;
    size_t bytes;
} spare;
static size_t max_spare_bytes;

static PyObject *execute_on_host(request *r) {
    struct area area = spare;
    spare = (struct area){0};
    if (area.bytes < r->work_bytes) {
        free(area.data);
        area = (struct area){malloc(r->work_bytes), r->work_bytes};
        if (!area.data)
            return PyErr_NoMemory();
    }
    r->work = area.data;
    PyObject *result = execute(r);
    if (spare.data || area.bytes > max_spare_bytes)
        free(area.data);
    else
        spare = area;
    return result;
}

static PyObject *keep_work(PyObject *module, PyObject *limit) {
    (void)module;
    const size_t bytes = PyLong_AsSize_t(limit);
    if (PyErr_Occurred())
        return NULL;
    max_spare_bytes = bytes;
    free(spare.data);
    spare = (struct area){0};
    Py_RETURN_NONE;
}

static bool read_pieces(request *r, PyObject *jobs) {
    const Py_ssize_t count = PyTuple_Size(jobs);
    if (count < 1 || count > MAX_PIECES) {
        PyErr_Format(PyExc_TypeError, "a batch takes from 1 to %d jobs", MAX_PIECES);
        return false;
    }
    for (r->piece_count = 0; r->piece_count < count; r->piece_count++) {
        if (!(r->job = r->pieces[r->piece_count] = job_in(PyTuple_GetItem(jobs, r->piece_count))))
            return false;
        if (r->job->work_bytes > r->work_bytes)
            r->work_bytes = r->job->work_bytes;
    }
    return true;
}

/* A job, a tuple of pieces, or a list of a strip's job and width. */
static bool read_job(request *r, PyObject *given) {
    if (PyTuple_CheckExact(given))
        return read_pieces(r, given);
    if (PyList_CheckExact(given)) {
        PyObject *width = PyList_GetItem(given, 1);
        if (!width || (r->strip_width = PyLong_AsSsize_t(width)) == -1)
            return false;
        given = PyList_GetItem(given, 0);
    }
    r->job = job_in(given);
    r->work_bytes = r->job ? r->job->work_bytes : 0;
    return r->job != NULL;
}

/* Reads the job, which is the first argument, and the scalars, which are the last. The arrays
 * start at `first`. */
static bool start(request *r, PyObject *const *arguments, Py_ssize_t count, int first) {
    if (count > 0 && !read_job(r, arguments[0]))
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
        if (held < OPERANDS && r.piece_count && views[held].ndim > 0) {
            r.items = views[held].shape[0];
            r.steps[held] = views[held].strides[0];
        }
    }
    r.views = views;
    if (r.strip_width && held == arrays)
        r.work_bytes += STRIP_ALIGNMENT + strip_bytes(&views[INPUT], r.strip_width) +
                        strip_bytes(&views[OUTPUT], r.strip_width);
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
    {"keep_work", keep_work, METH_O, NULL},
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
                   PyModule_AddIntConstant(module, "piece_radix", PIECE_RADIX) < 0))
        Py_CLEAR(module);
    return module;
}
