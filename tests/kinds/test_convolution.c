/* Convolution and correlation against the direct sum, on the default device. */
#include "support/arena.h"
#include "support/reals.h"
#include "support/rng.h"
#include "support/testing.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Axes 0 and 1 are the batch's. The transformed ones are the last `rank`; the rest have length 1.
 */
enum { BATCH = 2, AXES = 5 };
enum { SIGNAL, FILTER, RESULT, ARRAYS };

/* A longer filter is mostly zeros, which keeps the direct sum short. */
#define DENSE_TAPS 48

typedef struct job {
    wingbeat_mode mode;
    wingbeat_precision precision;
    unsigned flags;
    int rank;
    int64_t n[AXES], taps[AXES]; /* along the batch, taps is n if each signal has its own filter */
    bool scattered, in_place;
    double scale;
} job;

typedef struct array {
    int64_t shape[AXES], strides[AXES];
    int64_t origin, span; /* in elements */
    arena arena;
} array;

static rng seed;

static int parts(const job *j) { return j->flags & WINGBEAT_REAL ? 1 : 2; }

static int64_t points(const array *a, int first) {
    return first == AXES ? 1 : a->shape[first] * points(a, first + 1);
}

static void unravel(const array *a, int64_t point, int64_t index[AXES]) {
    for (int i = AXES - 1; i >= 0; point /= a->shape[i--])
        index[i] = point % a->shape[i];
}

/* The byte of the arena that holds an element. */
static int64_t place(const job *j, const array *a, const int64_t index[AXES]) {
    int64_t element = a->origin;
    for (int i = 0; i < AXES; i++)
        element += index[i] * a->strides[i];
    return ARENA_GUARD + element * parts(j) * real_bytes(j->precision);
}

static long double complex number_at(const job *j, const char *bytes) {
    const double imaginary = parts(j) == 2 ? real_load(j->precision, bytes, 1) : 0;
    return real_load(j->precision, bytes, 0) + imaginary * I;
}

static void *pointer_to(const job *j, const array *a) {
    return (char *)a->arena.memory + place(j, a, (int64_t[AXES]){0});
}

/* Scattered, the axes nest in any order, with gaps, and run either way. */
static void open_array(const job *j, array *a) {
    const int turn = j->scattered ? (int)rng_range(&seed, 0, AXES - 1) : 0;
    a->span = 1;
    for (int step = AXES - 1; step >= 0; step--) {
        const int i = (step + turn) % AXES;
        const int64_t stride = a->span + (j->scattered && rng_one_in(&seed, 3));
        const bool backward = j->scattered && rng_one_in(&seed, 4);
        a->strides[i] = a->shape[i] == 1 ? 0 : backward ? -stride : stride;
        a->origin += backward ? stride * (a->shape[i] - 1) : 0;
        a->span += stride * (a->shape[i] - 1);
    }
    assert_ok(arena_open(&a->arena, WINGBEAT_DEVICE_DEFAULT,
                         (size_t)(a->span * parts(j) * real_bytes(j->precision))));
    arena_poison(&a->arena, 0);
}

static void fill(const job *j, const array *a, int64_t dense) {
    const int64_t count = points(a, BATCH);
    for (int64_t point = 0, index[AXES]; point < points(a, 0); point++) {
        const bool at_an_end = (point + 1) % count < 2;
        const bool set = at_an_end || rng_range(&seed, 1, count) <= dense;
        unravel(a, point, index);
        for (int part = 0; part < parts(j); part++)
            real_store(j->precision, a->arena.expected + place(j, a, index), part,
                       set ? rng_signed(&seed) : 0);
    }
}

static int64_t result_length(const job *j, int i) {
    if (i < BATCH || j->mode == WINGBEAT_SAME || j->mode == WINGBEAT_CIRCULAR)
        return j->n[i];
    return j->n[i] + (j->mode == WINGBEAT_FULL ? 1 : -1) * (j->taps[i] - 1);
}

/* The point of the signal that tap m meets in output k, which may lie outside it. */
static int64_t partner(const job *j, int i, int64_t k, int64_t m) {
    const bool correlate = j->flags & WINGBEAT_CORRELATE;
    if (j->mode == WINGBEAT_CIRCULAR)
        return (k + (correlate ? m : j->n[i] - m)) % j->n[i];
    const int64_t last = j->taps[i] - 1;
    const int64_t in_full = k + (j->mode == WINGBEAT_FULL   ? 0
                                 : j->mode == WINGBEAT_SAME ? last / 2
                                                            : last);
    return correlate ? in_full - last + m : in_full - m;
}

/* Adds one tap's share to each output that it has a share in. */
static void add_tap(const job *j, const array *arrays, const int64_t tap[AXES],
                    long double complex h, long double complex *sums) {
    for (int64_t point = 0, index[AXES]; point < points(&arrays[RESULT], 0); point++) {
        unravel(&arrays[RESULT], point, index);
        bool meets = true;
        for (int i = 0; i < BATCH; i++)
            meets &= j->taps[i] == 1 || tap[i] == index[i];
        for (int i = BATCH; i < AXES; i++) {
            index[i] = partner(j, i, index[i], tap[i]);
            meets &= index[i] >= 0 && index[i] < j->n[i];
        }
        if (meets)
            sums[point] +=
                h * number_at(j, arrays[SIGNAL].arena.expected + place(j, &arrays[SIGNAL], index));
    }
}

/* The largest error, as a multiple of what a filter of that energy allows. */
static double worst_error(const job *j, const array *arrays, const array *result) {
    const array *filter = &arrays[FILTER];
    long double complex *sums = calloc((size_t)points(result, 0), sizeof *sums);
    double energy = 0, worst = 0;
    int64_t index[AXES];
    for (int64_t point = 0; point < points(filter, 0); point++) {
        unravel(filter, point, index);
        const long double complex h =
            number_at(j, filter->arena.expected + place(j, filter, index));
        energy += (double)creall(h * conjl(h));
        if (h != 0)
            add_tap(j, arrays, index, j->flags & WINGBEAT_CORRELATE ? conjl(h) : h, sums);
    }
    const double scale = j->scale == 0 ? 1 : j->scale;
    const double bound = 16 * real_epsilon(j->precision) * sqrt(energy) * fabs(scale);
    for (int64_t point = 0; point < points(result, 0); point++) {
        unravel(result, point, index);
        const int64_t byte = place(j, result, index);
        const double error =
            (double)cabsl(number_at(j, result->arena.found + byte) - scale * sums[point]) / bound;
        worst = isnan(error) ? INFINITY : fmax(worst, error);
    }
    free(sums);
    return worst;
}

static wingbeat_convolution *create(const job *j, const array *arrays, const array *result) {
    const int first = AXES - j->rank;
    const wingbeat_convolution_problem problem = {
        .size = sizeof problem,
        .mode = j->mode,
        .precision = j->precision,
        .flags = j->flags,
        .rank = j->rank,
        .batch_rank = BATCH,
        .shape = j->n + first,
        .filter_shape = j->taps + first,
        .batch_shape = j->n,
        .input_strides = j->scattered ? arrays[SIGNAL].strides + first : NULL,
        .filter_strides = j->scattered ? arrays[FILTER].strides + first : NULL,
        .output_strides = j->scattered ? result->strides + first : NULL,
        .batch_input_strides = j->scattered ? arrays[SIGNAL].strides : NULL,
        .batch_filter_strides = j->taps[0] * j->taps[1] > 1 ? arrays[FILTER].strides : NULL,
        .batch_output_strides = j->scattered ? result->strides : NULL,
    };
    wingbeat_convolution *convolution;
    if (wingbeat_convolution_create(&problem, &convolution) != WINGBEAT_OK)
        fail_msg("%s", wingbeat_last_error());
    return convolution;
}

/* Returns whether the work area and the spectrum were kept to. */
static bool convolve(const job *j, const array *arrays, const array *result) {
    wingbeat_convolution *convolution = create(j, arrays, result);
    const size_t bytes[] = {wingbeat_convolution_work_size(convolution),
                            wingbeat_convolution_spectrum_size(convolution)};
    arena own[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(arena_open(&own[i], wingbeat_convolution_device(convolution), bytes[i]));
        arena_poison(&own[i], 1);
        assert_ok(arena_upload(&own[i]));
    }
    wingbeat_call call = {.size = sizeof call,
                          .input = pointer_to(j, &arrays[FILTER]),
                          .output = (char *)own[1].memory + ARENA_GUARD,
                          .work = (char *)own[0].memory + ARENA_GUARD};
    assert_ok(wingbeat_convolution_prepare(convolution, &call));
    call.spectrum = call.output;
    call.input = pointer_to(j, &arrays[SIGNAL]);
    call.output = pointer_to(j, result);
    call.scale = j->scale;
    assert_ok(wingbeat_convolve(convolution, &call));
    wingbeat_convolution_destroy(convolution);
    bool kept = true;
    for (int i = 0; i < 2; i++) {
        assert_ok(arena_download(&own[i]));
        arena_excuse(&own[i], ARENA_GUARD, bytes[i]);
        kept &= arena_damage(&own[i]) < 0;
        arena_close(&own[i]);
    }
    return kept;
}

static void check(job j) {
    array arrays[ARRAYS] = {0};
    for (int i = 0; i < AXES; i++) {
        arrays[SIGNAL].shape[i] = j.n[i] = j.n[i] ? j.n[i] : 1;
        arrays[FILTER].shape[i] = j.taps[i] = j.taps[i] ? j.taps[i] : 1;
        arrays[RESULT].shape[i] = result_length(&j, i);
    }
    for (int a = 0; a < ARRAYS; a++) {
        open_array(&j, &arrays[a]);
        if (a != RESULT)
            fill(&j, &arrays[a], a == FILTER ? DENSE_TAPS : INT64_MAX);
        assert_ok(arena_upload(&arrays[a].arena));
    }
    const array *result = &arrays[j.in_place ? SIGNAL : RESULT];
    bool tidy = convolve(&j, arrays, result);
    for (int a = 0; a < ARRAYS; a++)
        assert_ok(arena_download(&arrays[a].arena));
    const double error = worst_error(&j, arrays, result);
    for (int64_t point = 0, index[AXES]; point < points(result, 0); point++) {
        unravel(result, point, index);
        arena_excuse(&result->arena, place(&j, result, index),
                     (size_t)parts(&j) * real_bytes(j.precision));
    }
    for (int a = 0; a < ARRAYS; a++) {
        tidy &= arena_damage(&arrays[a].arena) < 0;
        arena_close(&arrays[a].arena);
    }
    if (error <= 1 && tidy)
        return;
    for (int i = 0; i < AXES; i++)
        print_error("%ld*%ld ", (long)j.n[i], (long)j.taps[i]);
    fail_msg("mode %d, flags %#x, precision %d, scattered %d, in place %d: %g times the bound%s",
             j.mode, j.flags, j.precision, j.scattered, j.in_place, error,
             tidy ? "" : ", and a stray write");
}

/* The 16 combinations of a mode with the two flags. */
static job variant(int i) {
    return (job){.mode = i % 4,
                 .flags = (i & 4 ? WINGBEAT_REAL : 0) | (i & 8 ? WINGBEAT_CORRELATE : 0),
                 .precision = (wingbeat_precision)rng_range(&seed, WINGBEAT_F32, WINGBEAT_BF16),
                 .rank = 1};
}

static bool must_fit(const job *j) {
    return j->mode == WINGBEAT_VALID || j->mode == WINGBEAT_CIRCULAR;
}

TEST(every_short_signal_and_filter) {
    for (int i = 0; i < 16 * 4 * 4; i++) {
        job j = variant(i);
        j.n[4] = (int64_t[]){1, 2, 5, 8}[i / 16 % 4];
        j.taps[4] = (int64_t[]){1, 2, 5, 8}[i / 64];
        if (j.taps[4] <= j.n[4] || !must_fit(&j))
            check(j);
    }
}

TEST(random_shapes_and_layouts) {
    for (int i = 0; i < 96; i++) {
        job j = variant(i);
        j.rank = (int)rng_range(&seed, 1, 3);
        const int64_t most = (int64_t[]){0, 600, 30, 9}[j.rank];
        for (int axis = AXES - j.rank; axis < AXES; axis++) {
            j.n[axis] = rng_range(&seed, 1, most);
            j.taps[axis] = rng_range(&seed, 1, must_fit(&j) ? j.n[axis] : most);
        }
        for (int axis = 0; axis < BATCH; axis++) {
            j.n[axis] = rng_range(&seed, 1, 2 + axis);
            j.taps[axis] = rng_one_in(&seed, 2) ? j.n[axis] : 1;
        }
        j.scattered = rng_one_in(&seed, 2);
        j.in_place = j.mode == WINGBEAT_CIRCULAR && rng_one_in(&seed, 2);
        j.scale = rng_one_in(&seed, 3) ? -0.75 : 0;
        check(j);
    }
}

/* A filter of 25 taps makes blocks of 1000 outputs, so these lengths end on and around a block. */
TEST(long_signals_go_by_overlap_save) {
    for (int i = 0; i < 16; i++) {
        job j = variant(i);
        j.n[4] = 9000 + (int64_t[]){0, 1, -1, 24, -24, 12, 500}[i % 7];
        j.taps[4] = 25;
        j.scattered = i % 3 == 0;
        if (j.mode != WINGBEAT_CIRCULAR)
            check(j);
    }
    check((job){.mode = WINGBEAT_FULL,
                .flags = WINGBEAT_REAL,
                .rank = 1,
                .n = {[1] = 2, [4] = 20011},
                .taps = {[1] = 2, [4] = 1500}});
    check((job){.mode = WINGBEAT_SAME,
                .flags = WINGBEAT_REAL,
                .rank = 2,
                .n = {[3] = 8300, 3},
                .taps = {[3] = 6, 2}});
}

TEST(one_signal_meets_a_bank_of_filters) {
    const double signal[] = {1, 2, 3}, filters[] = {1, 1, 1, -1};
    const double expected[] = {1, 3, 5, 3, 1, 1, 1, -3};
    const wingbeat_convolution_problem problem = {
        .size = sizeof problem,
        .precision = WINGBEAT_F64,
        .device = WINGBEAT_DEVICE_CPU,
        .flags = WINGBEAT_REAL,
        .rank = 1,
        .shape = (int64_t[]){3},
        .filter_shape = (int64_t[]){2},
        .batch_rank = 1,
        .batch_shape = (int64_t[]){2},
        .batch_input_strides = (int64_t[]){0},
        .batch_filter_strides = (int64_t[]){2},
    };
    wingbeat_convolution *c;
    assert_ok(wingbeat_convolution_create(&problem, &c));
    double result[8];
    void *work = malloc(wingbeat_convolution_work_size(c) + 1),
         *spectrum = malloc(wingbeat_convolution_spectrum_size(c));
    wingbeat_call call = {.size = sizeof call, .input = filters, .output = spectrum, .work = work};
    assert_ok(wingbeat_convolution_prepare(c, &call));
    call = (wingbeat_call){
        .size = sizeof call, .input = signal, .output = result, .work = work, .spectrum = spectrum};
    assert_ok(wingbeat_convolve(c, &call));
    for (int i = 0; i < 8; i++)
        assert_true(fabs(result[i] - expected[i]) < 1e-14);

    call.spectrum = NULL;
    assert_int_equal(wingbeat_convolve(c, &call), WINGBEAT_ERROR_ARGUMENT);
    assert_non_null(strstr(wingbeat_last_error(), "spectrum"));
    call.spectrum = spectrum;
    call.input = result;
    assert_int_equal(wingbeat_convolve(c, &call), WINGBEAT_ERROR_PLACEMENT);
    assert_int_equal(wingbeat_convolution_prepare(c, &call), WINGBEAT_ERROR_PLACEMENT);
    assert_int_equal(wingbeat_convolve(NULL, &call), WINGBEAT_ERROR_ARGUMENT);
    assert_true(fabs(result[7] - expected[7]) < 1e-14);
    wingbeat_convolution_destroy(c);
    free(work);
    free(spectrum);
}

/* A problem that is sound, but for the fields that are given. */
#define assert_refused(status, cause, ...)                                                         \
    refuses((wingbeat_convolution_problem){__VA_ARGS__}, WINGBEAT_ERROR_##status, cause)

static void refuses(wingbeat_convolution_problem problem, wingbeat_status status,
                    const char *cause) {
    static const int64_t eight[] = {8};
    problem.size = sizeof problem;
    problem.rank = problem.rank ? problem.rank : 1;
    problem.shape = problem.shape ? problem.shape : eight;
    problem.filter_shape = problem.filter_shape ? problem.filter_shape : eight;
    wingbeat_convolution *convolution = (void *)&problem;
    assert_int_equal(wingbeat_convolution_create(&problem, &convolution), status);
    assert_null(convolution);
    if (!strstr(wingbeat_last_error(), cause))
        fail_msg("'%s' does not name %s", wingbeat_last_error(), cause);
}

TEST(bad_problems_are_refused_by_name) {
    assert_refused(ARGUMENT, "mode", .mode = 4);
    assert_refused(ARGUMENT, "rank", .rank = 9);
    assert_refused(ARGUMENT, "batch_rank", .batch_rank = WINGBEAT_MAX_BATCH_RANK);
    assert_refused(ARGUMENT, "batch_shape", .batch_rank = 1);
    assert_refused(ARGUMENT, "flags", .flags = WINGBEAT_ONLY_IN_PLACE);
    assert_refused(ARGUMENT, "output_strides", .output_strides = (int64_t[]){0});
    assert_refused(ARGUMENT, "precision", .precision = 4);
    assert_refused(SIZE, "filter_shape[0]", .filter_shape = (int64_t[]){0});
    assert_refused(SIZE, "filter_shape[0]", .mode = WINGBEAT_VALID, .shape = (int64_t[]){7});
    assert_refused(SIZE, "filter_shape[0]", .mode = WINGBEAT_CIRCULAR, .shape = (int64_t[]){7});
    assert_refused(SIZE, "shape[0]", .shape = (int64_t[]){INT64_MAX});
    assert_refused(SIZE, "padded", .shape = (int64_t[]){WINGBEAT_MAX_POINTS},
                   .filter_shape = (int64_t[]){WINGBEAT_MAX_POINTS});
    assert_refused(SIZE, "input_strides", .input_strides = (int64_t[]){INT64_MIN});
}

TEST(memory_follows_the_filter_not_the_signal) {
    const wingbeat_convolution_problem problem = {
        .size = sizeof problem,
        .flags = WINGBEAT_REAL,
        .threads = 1,
        .rank = 1,
        .shape = (int64_t[]){INT64_C(1) << 34},
        .filter_shape = (int64_t[]){100},
    };
    wingbeat_convolution *convolution;
    assert_ok(wingbeat_convolution_create(&problem, &convolution));
    assert_in_range(wingbeat_convolution_spectrum_size(convolution), 1, 1 << 16);
    assert_in_range(wingbeat_convolution_work_size(convolution), 0, 1 << 26);
    char text[8];
    assert_true(wingbeat_convolution_describe(convolution, text, sizeof text) > sizeof text);
    assert_int_equal(strlen(text), sizeof text - 1);
    wingbeat_convolution_destroy(convolution);
}

int main(void) {
    if (wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT,
                              &(wingbeat_device_info){.size = sizeof(wingbeat_device_info)}) !=
        WINGBEAT_OK)
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_short_signal_and_filter),
        cmocka_unit_test(random_shapes_and_layouts),
        cmocka_unit_test(long_signals_go_by_overlap_save),
        cmocka_unit_test(one_signal_meets_a_bank_of_filters),
        cmocka_unit_test(bad_problems_are_refused_by_name),
        cmocka_unit_test(memory_follows_the_filter_not_the_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
