/* Planning costs several short transforms, and many programs never use one batch twice. So a batch
 * along the first axes is run as pieces of 1, 16, 256... transforms, by its digits. A batch along
 * the last axis sets every stride, so a small array is run as strips of a few columns, packed in
 * the work area. Earlier calls never decide which plans run, or a result's bits. */
#include "batch.h"

#include "cache.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* A piece with this many points fills the vectors and hides its call, so a larger gains nothing. */
#define PIECE_POINTS (1 << 17)
#define PIECE_BITS 4
_Static_assert(PIECE_POINTS >> PIECE_BITS * MAX_PIECES == 0, "the largest piece has a job");
/* From here on a batch gains from threads, and one plan must share all of it among them. */
#define THREADED_POINTS (1 << 15)
/* The columns of a strip fill the vectors, and are few enough to stay in the cache. */
#define WIDE_STRIP 32
#define NARROW_STRIP 8
/* So many points are copied, planned or transformed in vain in a few microseconds. */
#define CHEAP_POINTS (1 << 12)

/* ---- One plan -------------------------------------------------------------------------------- */

/* All that decides a plan. The bytes up to its last dim are its key in the cache. */
typedef struct plan_key {
    int8_t kind, r2r, is_double, in_place, conjugates, rank, input_type, sizes[SIDES];
    int16_t threads;
    dim dims[WINGBEAT_MAX_RANK + MAX_DIMS]; /* the axes, then the loops */
} plan_key;

static PyObject *make_job(const plan_key *key, int count, PyObject *name) {
    static const wingbeat_instruction conjugate[] = {{.operation = WINGBEAT_OP_ELEMENT},
                                                     {.operation = WINGBEAT_OP_CONJUGATE}};
    const wingbeat_kind kind = (wingbeat_kind)key->kind;
    const int rank = (uint8_t)key->rank;
    int64_t shape[WINGBEAT_MAX_RANK + MAX_DIMS], strides[SIDES][WINGBEAT_MAX_RANK + MAX_DIMS];
    wingbeat_r2r kinds[WINGBEAT_MAX_RANK];
    int64_t length = 0;
    for (int i = 0; i < count; i++) {
        shape[i] = key->dims[i].n;
        for (int side = INPUT; side < SIDES; side++)
            strides[side][i] = key->dims[i].strides[side] / key->sizes[side];
        if (i < rank) {
            kinds[i] = (wingbeat_r2r)key->r2r;
            length += shape[i];
        }
    }
    wingbeat_problem problem = {
        .size = sizeof problem,
        .kind = kind,
        .precision = key->is_double ? WINGBEAT_F64 : WINGBEAT_F32,
        .device = WINGBEAT_DEVICE_CPU,
        .flags = key->in_place ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE,
        .rank = rank,
        .batch_rank = count - rank,
        .shape = shape,
        .input_strides = strides[INPUT],
        .output_strides = strides[OUTPUT],
        .batch_shape = shape + rank,
        .batch_input_strides = strides[INPUT] + rank,
        .batch_output_strides = strides[OUTPUT] + rank,
        .threads = key->threads,
        .input_type = (wingbeat_type)key->input_type,
        .r2r = key->r2r ? kinds : NULL,
    };
    if (key->conjugates)
        *(kind == WINGBEAT_C2R ? &problem.load_program : &problem.store_program) =
            (wingbeat_program){2, conjugate};
    PyObject *capsule = job_of_problem(&problem, &(job){0});
    const size_t bytes = plan_bytes(shape, rank, key->is_double, kind, (wingbeat_r2r)key->r2r);
    if (capsule && !cache_keep(name, capsule, bytes, length <= CHEAP_POINTS))
        Py_CLEAR(capsule);
    return capsule;
}

/* Finds or makes job i. Its first loop runs only `first` times. */
static bool add_job(batch *b, int i, const dim *axes, const dim *loops, int loop_count,
                    int64_t first) {
    plan_key key;
    memset(&key, 0, offsetof(plan_key, dims));
    key.input_type = (int8_t)b->input_type;
    for (int side = INPUT; side < SIDES; side++)
        key.sizes[side] = (int8_t)b->sizes[side];
    key.kind = (int8_t)b->kind;
    key.r2r = (int8_t)b->r2r;
    key.is_double = (int8_t)b->is_double;
    key.in_place = (int8_t)(b->in_place && b->way != IN_STRIPS);
    key.conjugates = (int8_t)(b->backward && b->kind != WINGBEAT_C2C);
    key.rank = (int8_t)b->rank;
    key.threads = (int16_t)b->threads;
    int count = 0;
    for (; count < b->rank; count++)
        key.dims[count] = axes[count];
    for (int j = first == 1; j < loop_count; j++, count++) {
        key.dims[count] = loops[j];
        key.dims[count].n = j ? loops[j].n : first;
    }
    PyObject *name =
        PyBytes_FromStringAndSize((char *)&key, (char *)&key.dims[count] - (char *)&key);
    if (!name)
        return false;
    if (!(b->capsules[i] = cache_find(name)) && !PyErr_Occurred())
        b->capsules[i] = make_job(&key, count, name);
    Py_DECREF(name);
    if (!b->capsules[i])
        return false;
    b->jobs[i] = job_in(b->capsules[i]);
    b->work_bytes = Py_MAX(b->work_bytes, b->jobs[i]->work_bytes);
    return true;
}

/* ---- Choosing plans -------------------------------------------------------------------------- */

static int64_t piece_size(int level) { return (int64_t)1 << PIECE_BITS * level; }

static bool plan_pieces(batch *b, int64_t points) {
    int64_t left = b->loops[0].n;
    const int64_t most = Py_MIN(left, PIECE_POINTS / (points / left));
    b->way = IN_PIECES;
    while (piece_size(b->job_count) <= most)
        b->capsules[b->job_count++] = NULL;
    for (int i = b->job_count - 1; i >= 0; left %= piece_size(i--))
        if (left >= piece_size(i) &&
            !add_job(b, i, b->axes, b->loops, b->loop_count, piece_size(i)))
            return false;
    return true;
}

/* 0 if the array is better off in pieces, or with a plan of its own, which spares it two copies. */
static int strip_width(const batch *b, int64_t points) {
    const int64_t columns = b->trails ? b->loops[b->loop_count - 1].n : 0;
    if (columns <= (b->leads ? NARROW_STRIP : 4) || points > SMALL_POINTS ||
        (points > CHEAP_POINTS && (columns & (columns - 1)) == 0))
        return 0;
    return columns > WIDE_STRIP || points * WIDE_STRIP <= CHEAP_POINTS * columns ? WIDE_STRIP
                                                                                 : NARROW_STRIP;
}

static bool plan_strips(batch *b, int width) {
    b->way = IN_STRIPS;
    for (int side = INPUT; side < SIDES; side++) {
        int64_t bytes = b->sizes[side];
        for (int i = b->rank; i >= 0; i--) {
            b->strip[i].n = i < b->rank ? b->axes[i].n : width;
            b->strip[i].strides[side] = bytes;
            bytes *= side_length(b->kind, b->strip[i].n, i == b->rank - 1, side);
        }
        b->strip_bytes[side] = aligned_bytes(bytes);
    }
    if (!add_job(b, 0, b->strip, b->strip + b->rank, 1, width))
        return false;
    b->work_bytes += b->strip_bytes[INPUT] + b->strip_bytes[OUTPUT];
    return true;
}

/* Where the first loop is the inner one in memory, its neighbours must share a plan. */
static bool first_loop_is_outer(const batch *b) {
    const dim *last = b->trails ? &b->loops[b->loop_count - 1] : &b->axes[b->rank - 1];
    return b->leads && llabs(b->loops[0].strides[INPUT]) >= llabs(last->strides[INPUT]);
}

/* The loops before it are more than a plan can have. */
static const dim *first_planned(const batch *b) {
    return b->loops + Py_MAX(b->loop_count - WINGBEAT_MAX_BATCH_RANK, 0);
}

bool batch_plan(batch *b) {
    b->way = WHOLE;
    b->job_count = 1;
    b->capsules[0] = NULL;
    b->work_bytes = 0;
    int64_t points = 1;
    for (int i = 0; i < b->rank + b->loop_count; i++)
        points *= i < b->rank ? b->axes[i].n : b->loops[i - b->rank].n;
    /* A lone line may be padded to twice its length. */
    if (points < (b->loop_count ? THREADED_POINTS : THREADED_POINTS / 2))
        b->threads = 1;
    const int width = b->threads == 1 ? strip_width(b, points) : 0;
    if (width)
        return plan_strips(b, width);
    if (b->loop_count > WINGBEAT_MAX_BATCH_RANK)
        return add_job(b, 0, b->axes, first_planned(b), WINGBEAT_MAX_BATCH_RANK,
                       first_planned(b)->n);
    if (b->threads == 1 && first_loop_is_outer(b))
        return plan_pieces(b, points);
    return add_job(b, 0, b->axes, b->loops, b->loop_count, b->loop_count ? b->loops[0].n : 1);
}

void batch_release(batch *b) {
    for (int i = 0; i < b->job_count; i++)
        Py_XDECREF(b->capsules[i]);
}

/* ---- Running --------------------------------------------------------------------------------- */

static wingbeat_status run_job(const batch *b, int i, const char *input, char *output, char *work) {
    const bool inverse = b->backward && b->kind == WINGBEAT_C2C;
    const wingbeat_call call = {.size = sizeof call,
                                .input = input,
                                .output = output,
                                .work = work,
                                .scale = b->scale,
                                .direction = inverse ? WINGBEAT_INVERSE : WINGBEAT_NATURAL};
    return wingbeat_execute(b->jobs[i]->plan, &call);
}

/* Runs `loop` and those within it. */
static wingbeat_status run_whole(const batch *b, const dim *loop, const char *input, char *output,
                                 char *work) {
    if (loop == first_planned(b))
        return run_job(b, 0, input, output, work);
    wingbeat_status status = WINGBEAT_OK;
    for (int64_t i = 0; i < loop->n && status == WINGBEAT_OK; i++)
        status = run_whole(b, loop + 1, input + i * loop->strides[INPUT],
                           output + i * loop->strides[OUTPUT], work);
    return status;
}

static wingbeat_status run_pieces(const batch *b, const char *input, char *output, char *work) {
    const dim *items = b->loops;
    wingbeat_status status = WINGBEAT_OK;
    int64_t done = 0;
    for (int i = b->job_count - 1; i >= 0; i--)
        for (; done + piece_size(i) <= items->n && status == WINGBEAT_OK; done += piece_size(i))
            status = run_job(b, i, input + done * items->strides[INPUT],
                             output + done * items->strides[OUTPUT], work);
    return status;
}

/* Between so many columns of one side's array and its strip. */
static void move_strip(const batch *b, int side, int64_t columns, const char *from, char *to) {
    dim box[WINGBEAT_MAX_RANK + 1];
    for (int i = 0; i <= b->rank; i++) {
        const dim *own = i < b->rank ? &b->axes[i] : &b->loops[b->loop_count - 1];
        box[i].n = i < b->rank ? side_length(b->kind, own->n, i == b->rank - 1, side) : columns;
        box[i].strides[side] = own->strides[side];
        box[i].strides[!side] = b->strip[i].strides[side];
    }
    box_copy(box, b->rank + 1, from, to, b->sizes[side]);
}

/* Runs `loop` and those within it. Columns past the end are packed as zeros. */
static wingbeat_status run_strips(const batch *b, const dim *loop, const char *input, char *output,
                                  char *work) {
    const bool is_last = loop == &b->loops[b->loop_count - 1];
    const int64_t step = is_last ? b->strip[b->rank].n : 1;
    char *result = work + b->strip_bytes[INPUT];
    wingbeat_status status = WINGBEAT_OK;
    for (int64_t i = 0; i < loop->n && status == WINGBEAT_OK; i += step) {
        const char *from = input + i * loop->strides[INPUT];
        char *to = output + i * loop->strides[OUTPUT];
        const int64_t columns = Py_MIN(step, loop->n - i);
        if (!is_last) {
            status = run_strips(b, loop + 1, from, to, work);
            continue;
        }
        if (columns < step)
            memset(work, 0, b->strip_bytes[INPUT]);
        move_strip(b, INPUT, columns, from, work);
        status = run_job(b, 0, work, result, result + b->strip_bytes[OUTPUT]);
        move_strip(b, OUTPUT, columns, result, to);
    }
    return status;
}

wingbeat_status batch_run(const batch *b, const char *input, char *output, char *work) {
    return b->way == IN_STRIPS   ? run_strips(b, b->loops, input, output, work)
           : b->way == IN_PIECES ? run_pieces(b, input, output, work)
                                 : run_whole(b, b->loops, input, output, work);
}
