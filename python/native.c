/* wingbeat._native: makes and runs plans of the native API. Arguments are resolved in Python, once
 * for each layout; this is what remains to do on every call. */
#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#include "mirror.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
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

static int to_integers(PyObject *list, void *result) {
    integers *to = result;
    const Py_ssize_t count = PyList_Size(list);
    if (count > (Py_ssize_t)(sizeof to->at / sizeof *to->at)) {
        PyErr_Format(PyExc_ValueError, "a list of %zd numbers is past the library's limits", count);
        return 0;
    }
    for (to->count = 0; to->count < count; to->count++)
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

/* The arrays that the pointwise part of a problem points to. */
typedef struct pointwise {
    integers input_first, output_first, output_count;
    wingbeat_instruction instructions[3][WINGBEAT_MAX_INSTRUCTIONS];
    wingbeat_operand operands[WINGBEAT_MAX_OPERANDS];
    integers strides[WINGBEAT_MAX_OPERANDS], batch_strides[WINGBEAT_MAX_OPERANDS];
    wingbeat_frames frames;
} pointwise;

static wingbeat_program program_of(const integers *code, wingbeat_instruction *instructions) {
    const int64_t *at = code->at;
    for (int i = 0; i < code->count / 3; i++, at += 3)
        instructions[i] = (wingbeat_instruction){(wingbeat_operation)at[0], (int)at[1], (int)at[2]};
    return (wingbeat_program){code->count / 3, instructions};
}

static bool read_operands(PyObject *list, pointwise *p, job *j) {
    for (; j->operand_count < PyList_Size(list); j->operand_count++) {
        const int i = j->operand_count;
        int type;
        if (!PyArg_ParseTuple(PyList_GetItem(list, i), "iO&O&", &type, to_integers, &p->strides[i],
                              to_integers, &p->batch_strides[i]))
            return false;
        p->operands[i] =
            (wingbeat_operand){(wingbeat_type)type, p->strides[i].at, p->batch_strides[i].at};
    }
    return true;
}

static bool read_pointwise(PyObject *tuple, pointwise *p, wingbeat_problem *problem, job *j) {
    int input_type, output_type;
    integers load, turn, store, frames;
    PyObject *operands, *constants;
    if (!PyArg_ParseTuple(tuple, "O&O&O&O&ii(O&O&O&)O!iO!", to_integers, &p->input_first,
                          to_integers, &p->output_first, to_integers, &p->output_count, to_integers,
                          &frames, &input_type, &output_type, to_integers, &load, to_integers,
                          &turn, to_integers, &store, &PyList_Type, &operands, &j->given_scalars,
                          &PyList_Type, &constants))
        return false;
    if (PyList_Size(operands) > WINGBEAT_MAX_OPERANDS || j->given_scalars < 0 ||
        j->given_scalars + PyList_Size(constants) > WINGBEAT_MAX_SCALARS) {
        PyErr_Format(PyExc_ValueError, "a plan takes at most %d operands and %d scalars",
                     WINGBEAT_MAX_OPERANDS, WINGBEAT_MAX_SCALARS);
        return false;
    }
    for (int i = 0; i < PyList_Size(constants); i++)
        j->scalars[j->given_scalars + i] = PyFloat_AsDouble(PyList_GetItem(constants, i));
    if (PyErr_Occurred() || !read_operands(operands, p, j))
        return false;
    problem->input_first = p->input_first.at;
    problem->output_first = p->output_first.at;
    problem->output_count = p->output_count.at;
    problem->input_type = (wingbeat_type)input_type;
    problem->output_type = (wingbeat_type)output_type;
    problem->load_program = program_of(&load, p->instructions[0]);
    problem->turn_program = program_of(&turn, p->instructions[1]);
    problem->store_program = program_of(&store, p->instructions[2]);
    problem->operand_count = j->operand_count;
    problem->operands = p->operands;
    if (frames.count == 6) {
        p->frames = (wingbeat_frames){.size = sizeof p->frames,
                                      .edge = (wingbeat_edge)frames.at[0],
                                      .axis = (int)frames.at[1],
                                      .batch_axis = (int)frames.at[2],
                                      .length = frames.at[3],
                                      .start = frames.at[4],
                                      .hop = frames.at[5]};
        problem->frames = &p->frames;
    }
    return true;
}

static PyObject *plan(PyObject *module, PyObject *arguments) {
    (void)module;
    job j = {0};
    int kind, r2r, precision, device, threads, may_destroy;
    integers shape, count, in, out, batch, batch_in, batch_out;
    PyObject *more = NULL;
    if (!PyArg_ParseTuple(arguments, "iiidiiipO&O&(O&O&)O&(O&O&)|O!", &kind, &r2r, &j.direction,
                          &j.scale, &precision, &device, &threads, &may_destroy, to_integers,
                          &shape, to_integers, &count, to_integers, &in, to_integers, &out,
                          to_integers, &batch, to_integers, &batch_in, to_integers, &batch_out,
                          &PyTuple_Type, &more))
        return NULL;
    wingbeat_r2r kinds[WINGBEAT_MAX_RANK];
    for (int a = 0; a < WINGBEAT_MAX_RANK; a++)
        kinds[a] = (wingbeat_r2r)r2r;
    wingbeat_problem problem = {.size = sizeof problem,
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
    pointwise arrays;
    if (more && !read_pointwise(more, &arrays, &problem, &j))
        return NULL;
    j.on_host = device == WINGBEAT_DEVICE_CPU;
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
    j.on_host = device == WINGBEAT_DEVICE_CPU;
    j.operand_count = 1;
    j.spectrum_bytes = wingbeat_convolution_spectrum_size(j.convolution);
    j.work_bytes = j.spectrum_bytes + wingbeat_convolution_work_size(j.convolution);
    return wrap(&j);
}

/* A convolution's filter is its only operand. */
enum { INPUT, OUTPUT, OPERANDS, MAX_ARRAYS = OPERANDS + WINGBEAT_MAX_OPERANDS };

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
    /* The interpreter's lock guards the spare, and a call takes it away before letting go. */
    static struct area {
        void *data;
        size_t bytes;
    } spare;
    struct area area = spare;
    spare = (struct area){0};
    if (area.bytes < r->job->work_bytes) {
        free(area.data);
        area = (struct area){malloc(r->job->work_bytes), r->job->work_bytes};
        if (!area.data)
            return PyErr_NoMemory();
    }
    r->work = area.data;
    PyObject *result = execute(r);
    if (spare.data || area.bytes > MAX_SPARE_BYTES)
        free(area.data);
    else
        spare = area;
    return result;
}

static int to_job(PyObject *capsule, void *result) {
    return (*(job **)result = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

/* Reads the job, which is the first argument, and the scalars, which are the last. The arrays
 * start at `first`. */
static bool start(request *r, PyObject *const *arguments, Py_ssize_t count, int first) {
    if (count > 0 && !to_job(arguments[0], &r->job))
        return false;
    if (count == 0 || count != first + OPERANDS + r->job->operand_count + r->job->given_scalars) {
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

static PyObject *log_plan(PyObject *module, PyObject *text) {
    (void)module;
    const char *entry = PyUnicode_AsUTF8AndSize(text, NULL);
    if (!entry)
        return NULL;
    wingbeat_log(WINGBEAT_LOG_PLAN, "%s", entry);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"plan", plan, METH_VARARGS, NULL},
    {"convolution", convolution, METH_VARARGS, NULL},
    {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
    {"enqueue", (PyCFunction)(void (*)(void))enqueue, METH_FASTCALL, NULL},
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
    if (module && PyModule_AddStringConstant(module, "version", wingbeat_version()) < 0)
        Py_CLEAR(module);
    return module;
}
