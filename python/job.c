/* Reads problems from the lists that Python has worked out, and makes their jobs. */
#include "job.h"

#define CAPSULE "wingbeat.job"

int to_integers(PyObject *list, void *result) {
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

PyObject *raise_status(wingbeat_status status) {
    const bool mistake = status == WINGBEAT_ERROR_ARGUMENT || status == WINGBEAT_ERROR_SIZE ||
                         status == WINGBEAT_ERROR_ALIGNMENT || status == WINGBEAT_ERROR_PLACEMENT;
    PyErr_SetString(mistake                           ? PyExc_ValueError
                    : status == WINGBEAT_ERROR_MEMORY ? PyExc_MemoryError
                                                      : PyExc_RuntimeError,
                    wingbeat_last_error());
    return NULL;
}

const job *job_in(PyObject *capsule) { return PyCapsule_GetPointer(capsule, CAPSULE); }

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

static size_t plans_made;

PyObject *count_plans_made(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return PyLong_FromSize_t(plans_made);
}

PyObject *job_of_problem(const wingbeat_problem *problem, job *j) {
    PyThreadState *thread = PyEval_SaveThread();
    const wingbeat_status status = wingbeat_plan_create(problem, &j->plan);
    PyEval_RestoreThread(thread);
    if (status != WINGBEAT_OK)
        return raise_status(status);
    plans_made++;
    j->on_host = problem->device == WINGBEAT_DEVICE_CPU;
    j->work_bytes = wingbeat_plan_work_size(j->plan);
    return wrap(j);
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

PyObject *job_of_plan(PyObject *module, PyObject *arguments) {
    (void)module;
    job j = {0};
    int kind, r2r, precision, device, threads, in_place;
    integers shape, count, in, out, batch, batch_in, batch_out;
    PyObject *more;
    if (!PyArg_ParseTuple(arguments, "iiidiiipO&O&(O&O&)O&(O&O&)O!", &kind, &r2r, &j.direction,
                          &j.scale, &precision, &device, &threads, &in_place, to_integers, &shape,
                          to_integers, &count, to_integers, &in, to_integers, &out, to_integers,
                          &batch, to_integers, &batch_in, to_integers, &batch_out, &PyTuple_Type,
                          &more))
        return NULL;
    wingbeat_r2r kinds[WINGBEAT_MAX_RANK];
    for (int a = 0; a < WINGBEAT_MAX_RANK; a++)
        kinds[a] = (wingbeat_r2r)r2r;
    wingbeat_problem problem = {.size = sizeof problem,
                                .kind = (wingbeat_kind)kind,
                                .precision = (wingbeat_precision)precision,
                                .device = device,
                                .flags =
                                    in_place ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE,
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
    if (!read_pointwise(more, &arrays, &problem, &j))
        return NULL;
    return job_of_problem(&problem, &j);
}

PyObject *job_of_convolution(PyObject *module, PyObject *arguments) {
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
