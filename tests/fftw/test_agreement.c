/* Makes each of FFTW's calls on FFTW and on Wingbeat, and compares the arrays. It is compiled with
 * FFTW's own header, once for each precision, so it also checks the binary interface. */
#include "support/rng.h"
#include "support/testing.h"

#include <dlfcn.h>
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if BITS == 64
#define NAME(name) fftw_##name
#define PREFIX "fftw_"
#define FORTRAN_PREFIX "dfftw_"
#define TOLERANCE 1e-14
typedef double real;
#else
#define NAME(name) fftwf_##name
#define PREFIX "fftwf_"
#define FORTRAN_PREFIX "sfftw_"
#define TOLERANCE 5e-6
typedef float real;
#endif

enum { FFTW, WINGBEAT, LIBRARIES };
static void *libraries[LIBRARIES];
static int current;

static void *symbol(const char *name) {
    void *found = dlsym(libraries[current], name);
    if (!found)
        fail_msg("%s", dlerror());
    return found;
}

#define F(name) ((__typeof__(&NAME(name)))symbol(PREFIX #name))

/* Four arrays, with room on both sides of element 0. */
enum { ARRAYS = 4, MOST_REALS = 1 << 14 };
static real memory[LIBRARIES][ARRAYS][2 * MOST_REALS];
static int room;
static real *a, *b, *c, *d;
#define COMPLEX(array) ((NAME(complex) *)(array))
#define A COMPLEX(a)
#define B COMPLEX(b)

static void start(int library, int reals) {
    current = library;
    room = reals;
    rng r = {1};
    real **const arrays[] = {&a, &b, &c, &d};
    for (int i = 0; i < ARRAYS; i++) {
        *arrays[i] = memory[library][i] + MOST_REALS;
        for (int k = -room; k < room; k++)
            (*arrays[i])[k] = (real)rng_signed(&r);
    }
}

static bool arrays_agree(void) {
    double largest = 0, difference = 0;
    for (int i = 0; i < ARRAYS; i++)
        for (int k = MOST_REALS - room; k < MOST_REALS + room; k++) {
            largest = fmax(largest, fabs((double)memory[FFTW][i][k]));
            const double gap = fabs((double)memory[FFTW][i][k] - memory[WINGBEAT][i][k]);
            difference = isnan(gap) ? INFINITY : fmax(difference, gap);
        }
    return difference <= TOLERANCE * largest;
}

static NAME(plan) plan;

/* Carries out the statements, which set `plan`, with each library. */
#define AGREE(...)                                                                                 \
    do {                                                                                           \
        for (int library = 0; library < LIBRARIES; library++) {                                    \
            start(library, 2048);                                                                  \
            __VA_ARGS__;                                                                           \
            F(destroy_plan)(plan);                                                                 \
        }                                                                                          \
        assert_true(arrays_agree());                                                               \
    } while (0)

static void run(NAME(plan) made) {
    plan = made;
    assert_non_null(plan);
    F(execute)(plan);
}

/* What a transform is free to spoil. */
static void forget(real *array) { memset(array - room, 0, 2 * sizeof(real) * (size_t)room); }

#define E FFTW_ESTIMATE
static const int n[] = {3, 4, 6}, wide[] = {4, 5, 9}, tall[] = {5, 6, 7};
static const NAME(r2r_kind) kinds[] = {FFTW_REDFT10, FFTW_RODFT11, FFTW_DHT};

TEST(the_basic_interface) {
    AGREE(run(F(plan_dft_1d)(17, A, B, FFTW_FORWARD, E)));
    AGREE(run(F(plan_dft_2d)(5, 8, A, A, FFTW_BACKWARD, E)));
    AGREE(run(F(plan_dft_3d)(2, 3, 5, A, B, FFTW_BACKWARD, E)));
    AGREE(run(F(plan_dft)(3, n, A, B, FFTW_FORWARD, E)));
    AGREE(run(F(plan_dft)(0, NULL, A, B, FFTW_FORWARD, E)));
    AGREE(run(F(plan_dft_r2c_1d)(1, a, B, E)));
    AGREE(run(F(plan_dft_r2c_2d)(5, 7, a, A, E)));
    AGREE(run(F(plan_dft_r2c_3d)(2, 3, 8, a, B, E)));
    AGREE(run(F(plan_dft_r2c)(3, n, a, A, E)));
    AGREE(run(F(plan_dft_r2c)(0, NULL, a, B, E)));
    AGREE(run(F(plan_dft_c2r_1d)(200, A, b, E | FFTW_PRESERVE_INPUT)));
    AGREE(run(F(plan_dft_c2r_2d)(5, 7, A, b, E)), forget(a));
    AGREE(run(F(plan_dft_c2r_2d)(2, 7, A, a, E)), a[7] = a[15] = 0);
    AGREE(run(F(plan_dft_c2r_3d)(2, 3, 8, A, b, E)), forget(a));
    AGREE(run(F(plan_dft_c2r)(3, n, A, b, E)), forget(a));
    AGREE(run(F(plan_r2r_2d)(5, 6, a, a, FFTW_REDFT00, FFTW_RODFT01, E)));
    AGREE(run(F(plan_r2r_3d)(2, 1, 7, a, b, FFTW_R2HC, FFTW_REDFT11, FFTW_RODFT00, E)));
    AGREE(run(F(plan_r2r)(3, n, a, b, kinds, E)));
    for (NAME(r2r_kind) kind = FFTW_R2HC; kind <= FFTW_RODFT11; kind++)
        for (int length = 1 + (kind == FFTW_REDFT00); length < 7; length++)
            AGREE(run(F(plan_r2r_1d)(length, a, b, kind, E | FFTW_PRESERVE_INPUT)));
}

TEST(the_advanced_interface) {
    AGREE(run(F(plan_many_dft)(3, n, 2, A, wide, 1, 200, B, tall, 2, 1, FFTW_FORWARD, E)));
    AGREE(run(F(plan_many_dft)(1, n, 5, A, NULL, 5, 1, A, NULL, 1, 3, FFTW_BACKWARD, E)));
    AGREE(run(F(plan_many_dft)(1, n, 0, A, NULL, 1, 3, B, NULL, 1, 3, FFTW_FORWARD, E)));
    AGREE(run(F(plan_many_dft_r2c)(3, n, 2, a, wide, -1, 200, B, tall, 2, 1, E)));
    AGREE(run(F(plan_many_dft_r2c)(2, n, 2, a, NULL, 1, 18, A, NULL, 1, 9, E)));
    AGREE(run(F(plan_many_dft_r2c)(1, n + 2, 9, a, NULL, 1, 2, B, NULL, 1, 4, E)));
    AGREE(run(F(plan_many_dft_c2r)(3, n, 2, A, wide, 2, 1, b, tall, 1, 210, E)), forget(a));
    AGREE(run(F(plan_many_dft_c2r)(2, n, 2, A, NULL, 1, 9, b, NULL, 1, 12, E)), forget(a));
    AGREE(run(F(plan_many_r2r)(3, n, 3, a, wide, 3, 1, b, NULL, 1, 72, kinds, E)));
}

#define DIMS 2, dims, 1, dims + 2

/* Each plan is made for one pair of arrays, and run on another. */
#define ON_NEW_ARRAYS(guru)                                                                        \
    AGREE(plan = F(guru##_dft)(DIMS, A, B, 1, E), F(execute_dft)(plan, COMPLEX(c), COMPLEX(d)));   \
    AGREE(plan = F(guru##_dft_r2c)(DIMS, a, B, E), F(execute_dft_r2c)(plan, c, COMPLEX(d)));       \
    AGREE(plan = F(guru##_dft_c2r)(DIMS, A, b, E), F(execute_dft_c2r)(plan, B, a), forget(b));     \
    AGREE(plan = F(guru##_r2r)(DIMS, a, b, kinds, E), F(execute_r2r)(plan, c, d));                 \
    AGREE(plan = F(guru##_split_dft)(DIMS, a, b, c, d, E),                                         \
          F(execute_split_dft)(plan, c, d, a, b));                                                 \
    AGREE(plan = F(guru##_split_dft_r2c)(DIMS, a, b, c, E),                                        \
          F(execute_split_dft_r2c)(plan, b, c, d));                                                \
    AGREE(plan = F(guru##_split_dft_c2r)(DIMS, a, b, c, E),                                        \
          F(execute_split_dft_c2r)(plan, b, c, d), forget(b), forget(c))

TEST(the_guru_interface_on_new_arrays) {
    const NAME(iodim) dims[] = {{3, 1, 10}, {6, 3, 1}, {2, 20, 40}};
    ON_NEW_ARRAYS(plan_guru);
}

TEST(the_64_bit_guru_interface_on_new_arrays) {
    const NAME(iodim64) dims[] = {{3, 1, 10}, {6, 3, 1}, {2, 20, 40}};
    ON_NEW_ARRAYS(plan_guru64);
}

TEST(the_idioms_of_split_arrays) {
    const NAME(iodim) packed = {12, 1, 1}, woven = {12, 2, 2}, weaving = {12, 1, 2};
    AGREE(run(F(plan_guru_split_dft)(1, &packed, 0, NULL, b, a, b, a, E)));
    AGREE(run(F(plan_guru_split_dft)(1, &woven, 0, NULL, a + 1, a, a + 1, a, E)));
    AGREE(run(F(plan_guru_split_dft)(1, &woven, 0, NULL, a, a + 1, b + 1, b, E)));
    AGREE(run(F(plan_guru_split_dft_r2c)(1, &packed, 0, NULL, a, a, b, E)),
          memset(a + 7, 0, 5 * sizeof *a));
    AGREE(run(F(plan_guru_split_dft_r2c)(1, &weaving, 0, NULL, a, a, a + 1, E)));
    AGREE(run(F(plan_guru_split_dft_c2r)(1, &packed, 0, NULL, a, b, a, E)), forget(b));
}

/* ---- Random problems ------------------------------------------------------------------------- */

enum { MOST_DIMS = 12 };

/* Nests the axes in a random order. `dense` leaves no gap and reverses none. With more than two
 * axes none is reversed either, since FFTW's planner can then recurse without end. */
static void draw_strides(rng *r, NAME(iodim) * dims, int count, bool output, bool halved,
                         bool dense) {
    int order[MOST_DIMS] = {0}, span = 1;
    for (int i = 0; i < count; i++) {
        const int k = (int)rng_range(r, 0, i);
        order[i] = order[k];
        order[k] = i;
    }
    for (int i = 0; i < count; i++) {
        NAME(iodim) *dim = &dims[order[i]];
        const int stride = span + (!dense && i < 2 && rng_one_in(r, 3));
        *(output ? &dim->os : &dim->is) =
            !dense && count < 3 && rng_one_in(r, 3) ? -stride : stride;
        span += stride * (halved && order[i] == count - 1 ? dim->n / 2 : dim->n - 1);
    }
}

typedef struct problem {
    enum { DFT, R2R, R2C, C2R } kind;
    bool split, in_place;
    int batch_rank, rank, sign, points;
    NAME(iodim) dims[MOST_DIMS];
    NAME(r2r_kind) kinds[MOST_DIMS];
} problem;

static problem draw(uint64_t seed) {
    rng r = {seed};
    problem p = {.kind = seed % 4, .points = 1};
    p.split = rng_one_in(&r, 3);
    p.in_place = p.kind < R2C && rng_one_in(&r, 2);
    p.sign = rng_one_in(&r, 2) ? 1 : -1;
    const bool deep = rng_one_in(&r, 12);
    const int count = (int)(deep ? 10 : rng_range(&r, 1, 4));
    p.rank = (int)(deep ? (int64_t[]){1, 9, 10}[rng_range(&r, 0, 2)] : rng_range(&r, 0, count));
    p.batch_rank = count - p.rank;
    for (int i = 0; i < count; i++) {
        p.dims[i].n = (int)(deep ? 2 : rng_range(&r, 1, (int[]){0, 900, 30, 10, 5}[count]));
        p.points *= p.dims[i].n;
        do
            p.kinds[i] = rng_range(&r, FFTW_R2HC, FFTW_RODFT11);
        while (p.kinds[i] == FFTW_REDFT00 && p.dims[i].n == 1);
    }
    draw_strides(&r, p.dims, count, false, p.kind == C2R && p.rank, p.in_place);
    draw_strides(&r, p.dims, count, true, p.kind == R2C && p.rank, p.in_place);
    return p;
}

static NAME(plan) plan_of(const problem *p) {
    const NAME(iodim) *dims = p->dims + p->batch_rank;
#define SHAPE p->rank, dims, p->batch_rank, p->dims
    const bool in_place = p->in_place && current == WINGBEAT;
    real *out = in_place ? a : c, *imaginary = in_place ? b : d;
    switch (p->kind) {
    case DFT:
        return p->split ? F(plan_guru_split_dft)(SHAPE, a, b, out, imaginary, E)
                        : F(plan_guru_dft)(SHAPE, A, COMPLEX(out), p->sign, E);
    case R2C:
        return p->split ? F(plan_guru_split_dft_r2c)(SHAPE, a, c, d, E)
                        : F(plan_guru_dft_r2c)(SHAPE, a, COMPLEX(c), E);
    case C2R:
        return p->split ? F(plan_guru_split_dft_c2r)(SHAPE, a, b, c, E)
                        : F(plan_guru_dft_c2r)(SHAPE, A, c, E);
    default: return F(plan_guru_r2r)(SHAPE, a, out, p->kinds, E | FFTW_PRESERVE_INPUT);
    }
}

/* FFTW 3.3.10 is wrong on some permutations in place, so it works out of place, and its result is
 * moved. */
static void settle(const problem *p) {
    const size_t bytes = sizeof(real) * (size_t)p->points * (p->kind == DFT && !p->split ? 2 : 1);
    if (current == FFTW)
        memcpy(a, c, bytes);
    if (current == FFTW && p->kind == DFT && p->split)
        memcpy(b, d, bytes);
    forget(c);
    forget(d);
}

/* They include ranks of 0 and past the native limit, and any permutation of the axes in place. */
TEST(random_guru_problems) {
    for (uint64_t seed = 0; seed < 1000; seed++) {
        const problem p = draw(seed);
        for (int library = 0; library < LIBRARIES; library++) {
            start(library, 8 * p.points + 16);
            run(plan_of(&p));
            F(destroy_plan)(plan);
            if (p.in_place)
                settle(&p);
            if (p.kind == C2R)
                forget(a), forget(b);
        }
        if (!arrays_agree())
            fail_msg("problem %d differs", (int)seed);
    }
}

/* ---- Fortran 77 ------------------------------------------------------------------------------ */

/* A subroutine takes only addresses, and ignores those past its last. */
typedef void subroutine(const void *, const void *, const void *, const void *, const void *,
                        const void *, const void *, const void *, const void *, const void *,
                        const void *, const void *, const void *, const void *);

static void call_with(const char *name, const void *x[14]) {
    ((subroutine *)symbol(name))(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10],
                                 x[11], x[12], x[13]);
}

#define CALL(name, ...) call_with(FORTRAN_PREFIX #name "_", (const void *[14]){__VA_ARGS__})
#define N(value) (&(int){value})
#define PLAN(name, ...) CALL(plan_##name, &plan, __VA_ARGS__, N(E))
#define RUN(name, ...) PLAN(name, __VA_ARGS__), CALL(execute, &plan)

TEST(fortran_reverses_the_axes) {
    AGREE(RUN(dft, N(3), n, a, b, N(-1)));
    AGREE(RUN(dft_1d, n, a, b, N(1)));
    AGREE(RUN(dft_2d, n, n + 1, a, b, N(1)));
    AGREE(RUN(dft_3d, n, n + 1, n + 2, a, b, N(1)));
    AGREE(RUN(dft_r2c, N(3), n, a, b));
    AGREE(RUN(dft_r2c_1d, n, a, b));
    AGREE(RUN(dft_r2c_2d, n, n + 1, a, b));
    AGREE(RUN(dft_r2c_3d, n, n + 1, n + 2, a, b));
    AGREE(RUN(dft_c2r, N(3), n, a, b), forget(a));
    AGREE(RUN(dft_c2r_1d, n, a, b), forget(a));
    AGREE(RUN(dft_c2r_2d, n, n + 1, a, b), forget(a));
    AGREE(RUN(dft_c2r_3d, n, n + 1, n + 2, a, b), forget(a));
    AGREE(RUN(r2r, N(3), n, a, b, kinds));
    AGREE(RUN(r2r_1d, n, a, b, kinds));
    AGREE(RUN(r2r_2d, n, n + 1, a, b, kinds, kinds + 1));
    AGREE(RUN(r2r_3d, n, n + 1, n + 2, a, b, kinds, kinds + 1, kinds + 2));
#define MANY N(3), n, N(2), a, wide, N(1), N(200), b, tall, N(2), N(1)
    AGREE(RUN(many_dft, MANY, N(-1)));
    AGREE(RUN(many_dft_r2c, MANY));
    AGREE(RUN(many_dft_c2r, MANY), forget(a));
    AGREE(RUN(many_r2r, MANY, kinds));
}

TEST(fortran_has_the_guru_interface) {
    const int is[] = {1, 3, 20}, os[] = {10, 1, 40};
#define GURU N(2), n, is, os, N(1), n + 2, is + 2, os + 2
    AGREE(PLAN(guru_dft, GURU, a, b, N(1)), CALL(execute_dft, &plan, c, d));
    AGREE(PLAN(guru_dft_r2c, GURU, a, b), CALL(execute_dft_r2c, &plan, c, d));
    AGREE(PLAN(guru_dft_c2r, GURU, a, b), CALL(execute_dft_c2r, &plan, c, d), forget(c));
    AGREE(PLAN(guru_r2r, GURU, a, b, kinds), CALL(execute_r2r, &plan, c, d));
    AGREE(PLAN(guru_split_dft, GURU, a, b, c, d), CALL(execute_split_dft, &plan, c, d, a, b));
    AGREE(PLAN(guru_split_dft_r2c, GURU, a, b, c), CALL(execute_split_dft_r2c, &plan, b, c, d));
    AGREE(PLAN(guru_split_dft_c2r, GURU, a, b, c), CALL(execute_split_dft_c2r, &plan, b, c, d),
          forget(b), forget(c));
}

/* ---- Wisdom ---------------------------------------------------------------------------------- */

TEST(wisdom_passes_between_the_libraries) {
    start(WINGBEAT, 0);
    char *empty = F(export_wisdom_to_string)();
    start(FFTW, 0);
    F(destroy_plan)(F(plan_dft_1d)(8, A, B, FFTW_FORWARD, FFTW_MEASURE));
    char *earned = F(export_wisdom_to_string)();
    F(forget_wisdom)();

    start(WINGBEAT, 0);
    assert_true(F(import_wisdom_from_string)(empty));
    assert_true(F(import_wisdom_from_string)(earned));
    char *returned = F(export_wisdom_to_string)();
    assert_string_equal(returned, earned);
    free(empty);
    free(earned);
    free(returned);
}

TEST(the_two_libraries_are_not_the_same) {
    for (int library = 0; library < LIBRARIES; library++) {
        start(library, 0);
        plan = F(plan_dft_1d)(8, A, B, FFTW_FORWARD, E);
        char *text = F(sprint_plan)(plan);
        assert_int_equal(strstr(text, "Wingbeat") != NULL, library == WINGBEAT);
        free(text);
        F(destroy_plan)(plan);
    }
}

int main(void) {
    libraries[FFTW] = dlopen(FFTW_PATH, RTLD_NOW);
    libraries[WINGBEAT] = dlopen(WINGBEAT_PATH, RTLD_NOW);
    if (!libraries[FFTW] || !libraries[WINGBEAT])
        return fprintf(stderr, "%s\n", dlerror()), 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_two_libraries_are_not_the_same),
        cmocka_unit_test(the_basic_interface),
        cmocka_unit_test(the_advanced_interface),
        cmocka_unit_test(the_guru_interface_on_new_arrays),
        cmocka_unit_test(the_64_bit_guru_interface_on_new_arrays),
        cmocka_unit_test(the_idioms_of_split_arrays),
        cmocka_unit_test(random_guru_problems),
        cmocka_unit_test(fortran_reverses_the_axes),
        cmocka_unit_test(fortran_has_the_guru_interface),
        cmocka_unit_test(wisdom_passes_between_the_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
