/* One call of a function such as wingbeat.rfft on a NumPy array. A short transform takes less time
 * than a few lines of Python, so all that depends on lengths and strides is worked out here.
 *
 * An input that the plans cannot take as it lies is staged: copied to the result, if that has its
 * type, or else to the work area. So the length of one that is padded or cropped decides no plan.
 */
#include "plain.h"

#include "batch.h"
#include "cache.h"
#include "mirror.h"

#include <math.h>
#include <string.h>

/* The fields of Form, in _calls.py. */
enum {
    KIND,
    R2R,
    BACKWARD,
    HALF_POWERS,
    THREADS,
    IS_DOUBLE,
    IS_COMPLEX,
    INPUT_TYPE,
    INPUT_ENDS,
    OUTPUT_ENDS,
    NUMBERS,
    AXES = NUMBERS,
    RESULT_TYPE,
    EMPTY
};

enum { FIRST_END = 1, LAST_END = 2 };

typedef struct call {
    batch batch;
    Py_buffer views[SIDES];
    int ndim, axes[WINGBEAT_MAX_RANK], ends[SIDES];
    uint64_t transformed; /* a bit for each axis */
    bool mirrors, has_parts;
    Py_ssize_t shapes[SIDES][MAX_DIMS]; /* of the input when it is fitted, and of the result */
    const Py_ssize_t *strides;          /* of the input that the plans read */
    enum { NOT_STAGED, IN_RESULT, IN_WORK_AREA } staging;
    bool is_padded;
    Py_ssize_t staged_strides[MAX_DIMS];
    int64_t staged_bytes;
} call;

/* ---- Arguments ------------------------------------------------------------------------------- */

static bool read_length(call *c, int i, PyObject *s) {
    int overflow = 0;
    int64_t n = s == Py_None ? -1 : PyLong_AsLongLongAndOverflow(PyTuple_GetItem(s, i), &overflow);
    if (n == -1)
        n = overflow ? overflow * INT64_MAX : c->views[INPUT].shape[c->axes[i]];
    if (n < 1 && !PyErr_Occurred())
        PyErr_Format(PyExc_ValueError, "a transform needs at least 1 point on each axis, not %lld",
                     (long long)n);
    if (s == Py_None && c->batch.kind == WINGBEAT_C2R && i == c->batch.rank - 1)
        n = Py_MAX(2 * (n - 1), 1);
    c->batch.axes[i].n = n;
    return !PyErr_Occurred();
}

/* What a transform along one axis and its inverse multiply by. */
static double logical_length(const batch *b, int64_t n) {
    const int extra = (b->r2r == WINGBEAT_DST1) - (b->r2r == WINGBEAT_DCT1);
    return (double)(b->r2r ? 2 * Py_MAX(n + extra, 1) : n);
}

static bool read_axes(call *c, PyObject *axes, PyObject *s, long half_powers) {
    batch *b = &c->batch;
    const long long most = Py_MIN(WINGBEAT_MAX_POINTS, PY_SSIZE_T_MAX / 16);
    double points = 1, size = 1;
    c->transformed = 0;
    for (int i = 0; i < b->rank; i++) {
        const int axis = c->axes[i] = (int)PyLong_AsLong(PyTuple_GetItem(axes, i));
        if (!read_length(c, i, s))
            return false;
        if ((points *= (double)b->axes[i].n) > (double)most) {
            PyErr_Format(PyExc_ValueError, "the transform is past the limit of %lld points", most);
            return false;
        }
        size *= logical_length(b, b->axes[i].n);
        c->transformed |= (uint64_t)1 << axis;
        for (int side = INPUT; side < SIDES; side++)
            c->shapes[side][axis] =
                (Py_ssize_t)side_length(b->kind, b->axes[i].n, i == b->rank - 1, side);
    }
    b->scale = half_powers == 0 ? 1 : half_powers == 1 ? pow(size, -0.5) : 1 / size;
    return true;
}

static bool read_form(call *c, PyObject *form, PyObject *s) {
    long numbers[NUMBERS];
    for (int i = 0; i < NUMBERS; i++)
        numbers[i] = PyLong_AsLong(PyTuple_GetItem(form, i));
    PyObject *axes = PyTuple_GetItem(form, AXES);
    batch *b = &c->batch;
    b->kind = (wingbeat_kind)numbers[KIND];
    b->r2r = (wingbeat_r2r)numbers[R2R];
    b->backward = numbers[BACKWARD];
    b->threads = (int)numbers[THREADS];
    b->is_double = numbers[IS_DOUBLE];
    b->input_type = (wingbeat_type)numbers[INPUT_TYPE];
    b->rank = (int)PyTuple_Size(axes);
    c->ends[INPUT] = (int)numbers[INPUT_ENDS];
    c->ends[OUTPUT] = (int)numbers[OUTPUT_ENDS];
    c->ndim = c->views[INPUT].ndim;
    for (int i = 0; i < c->ndim; i++)
        c->shapes[INPUT][i] = c->shapes[OUTPUT][i] = c->views[INPUT].shape[i];
    if (!read_axes(c, axes, s, numbers[HALF_POWERS]))
        return false;
    /* SciPy takes the cosines of the real and the imaginary parts apart. */
    c->has_parts = b->kind == WINGBEAT_R2R && numbers[IS_COMPLEX];
    c->mirrors = b->kind == WINGBEAT_C2C && !numbers[IS_COMPLEX];
    b->kind = c->mirrors ? WINGBEAT_R2C : b->kind;
    b->sizes[INPUT] = (int)c->views[INPUT].itemsize >> c->has_parts;
    b->sizes[OUTPUT] = (b->kind == WINGBEAT_C2R || b->kind == WINGBEAT_R2R ? 4 : 8) << b->is_double;
    return true;
}

static bool has_shape(const Py_buffer *view, const Py_ssize_t *shape, int ndim) {
    return view->ndim == ndim && memcmp(view->shape, shape, (size_t)ndim * sizeof *shape) == 0;
}

/* Whether the library can address the input's elements. */
static bool is_regular(const call *c) {
    const batch *b = &c->batch;
    const Py_buffer *x = &c->views[INPUT];
    uintptr_t strides = 0;
    for (int i = 0; i < x->ndim; i++)
        strides |= x->shape[i] > 1 ? (uintptr_t)x->strides[i] : 0;
    const int alignment = Py_MIN(b->sizes[INPUT], 4 << b->is_double);
    return (strides & (uintptr_t)(b->sizes[INPUT] - 1)) == 0 &&
           ((uintptr_t)x->buf & (uintptr_t)(alignment - 1)) == 0;
}

static bool keeps_type(const call *c) {
    return (c->batch.kind == WINGBEAT_C2C || c->batch.kind == WINGBEAT_R2R) && !c->batch.input_type;
}

static PyObject *shape_of_result(const call *c) {
    PyObject *shape = PyTuple_New(c->ndim);
    for (int i = 0; shape && i < c->ndim; i++) {
        PyObject *n = PyLong_FromSsize_t(c->shapes[OUTPUT][i]);
        if (!n || PyTuple_SetItem(shape, i, n) < 0)
            Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *new_result(const call *c, PyObject *form) {
    PyObject *shape = shape_of_result(c);
    PyObject *result = shape
                           ? PyObject_CallFunctionObjArgs(PyTuple_GetItem(form, EMPTY), shape,
                                                          PyTuple_GetItem(form, RESULT_TYPE), NULL)
                           : NULL;
    Py_XDECREF(shape);
    return result;
}

static void refuse_result(const call *c, PyObject *form) {
    PyObject *shape = shape_of_result(c);
    if (shape)
        PyErr_Format(PyExc_ValueError, "out must be an array like x, of %S and %S", shape,
                     PyTuple_GetItem(form, RESULT_TYPE));
    Py_XDECREF(shape);
}

/* ---- From the arrays to a batch -------------------------------------------------------------- */

static void choose_staging(call *c) {
    const Py_buffer *x = &c->views[INPUT], *y = &c->views[OUTPUT];
    int64_t bytes = x->itemsize;
    bool is_cropped = false;
    c->is_padded = false;
    for (int i = c->ndim - 1; i >= 0; bytes *= c->shapes[INPUT][i--]) {
        c->staged_strides[i] = (Py_ssize_t)bytes;
        c->is_padded |= x->shape[i] < c->shapes[INPUT][i];
        is_cropped |= x->shape[i] > c->shapes[INPUT][i];
    }
    c->staged_bytes = bytes;
    const bool in_place = x->buf == y->buf && x->len > 0;
    const bool has_own_strides = is_cropped && c->ndim > 1 && bytes <= SMALL_POINTS * x->itemsize;
    if (!c->is_padded && !has_own_strides && is_regular(c) && (in_place || !c->ends[INPUT]))
        c->staging = NOT_STAGED;
    else
        c->staging = keeps_type(c) && PyBuffer_IsContiguous(y, 'C') ? IN_RESULT : IN_WORK_AREA;
    c->strides = c->staging ? c->staged_strides : x->strides;
    c->batch.in_place = in_place || c->staging == IN_RESULT;
}

/* An axis of length 1 may have any stride. */
static dim dim_of(const call *c, int axis, int64_t n) {
    return (dim){n,
                 {c->shapes[INPUT][axis] > 1 ? c->strides[axis] : 0,
                  c->shapes[OUTPUT][axis] > 1 ? c->views[OUTPUT].strides[axis] : 0}};
}

static dim parts_of(const call *c) {
    const int bytes = 4 << c->batch.is_double;
    return (dim){2, {bytes, bytes}};
}

/* An array may have 64 axes and a batch only 8, so neighbours that can be merged are. */
static void add_loop(batch *b, dim loop) {
    const dim *last = b->loop_count ? &b->loops[b->loop_count - 1] : NULL;
    if (last && last->strides[INPUT] == loop.n * loop.strides[INPUT] &&
        last->strides[OUTPUT] == loop.n * loop.strides[OUTPUT])
        loop.n *= b->loops[--b->loop_count].n;
    b->loops[b->loop_count++] = loop;
}

static void find_loops(call *c) {
    batch *b = &c->batch;
    for (int i = 0; i < b->rank; i++)
        b->axes[i] = dim_of(c, c->axes[i], b->axes[i].n);
    b->loop_count = 0;
    b->leads = b->trails = false;
    bool is_before_axes = true;
    for (int axis = 0; axis < c->ndim; axis++)
        if (c->transformed >> axis & 1) {
            is_before_axes = b->trails = false;
        } else if (c->shapes[OUTPUT][axis] > 1) {
            add_loop(b, dim_of(c, axis, c->shapes[OUTPUT][axis]));
            b->leads |= is_before_axes;
            b->trails = true;
        }
    if (!c->has_parts)
        return;
    const int count = b->loop_count;
    add_loop(b, parts_of(c));
    if (b->trails && b->loop_count > count) { /* the columns stay last, for strips */
        b->loops[count] = b->loops[count - 1];
        b->loops[count - 1] = parts_of(c);
    }
}

/* ---- Running, without the interpreter's lock ------------------------------------------------- */

static void stage(const call *c, char *to) {
    const Py_buffer *x = &c->views[INPUT];
    dim box[MAX_DIMS];
    for (int i = 0; i < c->ndim; i++)
        box[i] = (dim){Py_MIN(x->shape[i], c->shapes[INPUT][i]), {x->strides[i], c->strides[i]}};
    if (c->is_padded)
        memset(to, 0, (size_t)c->staged_bytes);
    if (x->len > 0)
        box_copy(box, c->ndim, x->buf, to, (int)x->itemsize);
}

/* What `orthogonalize` does to the ends of each transformed axis. */
static void weigh(const call *c, int side, char *data, const Py_ssize_t *strides) {
    dim box[MAX_DIMS];
    for (int i = 0; i < c->batch.rank; i++) {
        const int axis = c->axes[i];
        int count = 0;
        for (int other = 0; other < c->ndim; other++)
            if (other != axis)
                box[count++] = (dim){c->shapes[side][other], {0, strides[other]}};
        if (c->has_parts)
            box[count++] = parts_of(c);
        for (int end = FIRST_END; end <= LAST_END; end++)
            if (c->ends[side] & end)
                box_scale(box, count,
                          data + (end == LAST_END ? c->shapes[side][axis] - 1 : 0) * strides[axis],
                          4 << c->batch.is_double, sqrt(side == INPUT ? 2 : 0.5));
    }
}

static size_t staging_bytes(const call *c) {
    return c->staging == IN_WORK_AREA ? aligned_bytes(c->staged_bytes) : 0;
}

static wingbeat_status run(const call *c, char *work) {
    const batch *b = &c->batch;
    const Py_buffer *y = &c->views[OUTPUT];
    char *input = c->staging == IN_WORK_AREA ? work : c->staging ? y->buf : c->views[INPUT].buf;
    if (c->staging)
        stage(c, input);
    if (c->ends[INPUT])
        weigh(c, INPUT, input, c->strides);
    const wingbeat_status status = batch_run(b, input, y->buf, work + staging_bytes(c));
    if (c->mirrors)
        mirror(&(spectrum){y->buf, b->is_double, y->ndim, y->shape, y->strides, c->transformed,
                           c->axes[b->rank - 1]});
    if (c->ends[OUTPUT])
        weigh(c, OUTPUT, y->buf, y->strides);
    return status;
}

static bool plan_and_run(call *c) {
    choose_staging(c);
    find_loops(c);
    work_area area;
    bool done = batch_plan(&c->batch) &&
                work_take(&area, WORK_ALIGNMENT + staging_bytes(c) + c->batch.work_bytes);
    if (done) {
        PyThreadState *thread = PyEval_SaveThread();
        const wingbeat_status status = run(c, area.data + -(uintptr_t)area.data % WORK_ALIGNMENT);
        PyEval_RestoreThread(thread);
        work_give(area);
        done = status == WINGBEAT_OK || raise_status(status);
    }
    batch_release(&c->batch);
    return done;
}

static bool write_to(call *c, PyObject *form, PyObject *result) {
    Py_buffer *y = &c->views[OUTPUT];
    if (PyObject_GetBuffer(result, y, PyBUF_STRIDED) < 0)
        return false;
    const bool suits = has_shape(y, c->shapes[OUTPUT], c->ndim);
    if (!suits)
        refuse_result(c, form);
    const bool done = suits && (y->len == 0 || plan_and_run(c));
    PyBuffer_Release(y);
    return done;
}

PyObject *plain_transform(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    if (count != 5)
        return PyErr_Format(PyExc_TypeError, "transform takes 5 arguments");
    PyObject *form = arguments[0], *x = arguments[1], *s = arguments[2], *out = arguments[3];
    call c;
    if (PyObject_GetBuffer(x, &c.views[INPUT], PyBUF_STRIDED_RO) < 0)
        return NULL;
    PyObject *result = NULL;
    if (read_form(&c, form, s)) {
        if (arguments[4] == Py_True && keeps_type(&c) && is_regular(&c) &&
            has_shape(&c.views[INPUT], c.shapes[OUTPUT], c.ndim))
            out = x;
        result = out == Py_None ? new_result(&c, form) : Py_NewRef(out);
    }
    if (result && !write_to(&c, form, result))
        Py_CLEAR(result);
    PyBuffer_Release(&c.views[INPUT]);
    return result;
}
