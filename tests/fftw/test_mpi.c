/* FFTW's MPI interface, on FFTW and on Wingbeat from one binary: the same parts, and the same
 * numbers in them. Every process draws the same problems. Usage: test_fftw3_mpi [PROBLEMS] */
#include "support/rng.h"

#include <dlfcn.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if BITS == 64
#define NAME(name) fftw_##name
#define PREFIX "fftw_"
#define TOLERANCE 1e-13
typedef double real;
#else
#define NAME(name) fftwf_##name
#define PREFIX "fftwf_"
#define TOLERANCE 1e-5
typedef float real;
#endif

enum { THEIRS, OURS };
static void *wingbeat;
#define CALL(library, name)                                                                        \
    ((library) == THEIRS ? NAME(name) : (__typeof__(NAME(name)) *)dlsym(wingbeat, PREFIX #name))
#define WORLD MPI_COMM_WORLD

static int process, processes;

typedef struct problem {
    enum { DFT, R2C, C2R, R2R, TRANSPOSE, KINDS } kind;
    int rank, sign;
    ptrdiff_t n[4], howmany, block[2]; /* of axis 0, and of axis 1 */
    fftw_r2r_kind r2r[4];
    unsigned flags;
    bool in_place, basic;
} problem;

/* Of the input and the output. The counts are along the axis that is cut. */
typedef struct sizes {
    ptrdiff_t elements, count[2], start[2];
} sizes;

static void require(bool holds, const problem *p, const char *what) {
    if (holds)
        return;
    printf("FAILED on process %d of %d: %s, for kind %d, rank %d of %td %td %td %td, howmany %td, "
           "blocks %td %td, sign %d, flags %#x, in place %d, basic %d\n",
           process, processes, what, p->kind, p->rank, p->n[0], p->n[1], p->n[2], p->n[3],
           p->howmany, p->block[0], p->block[1], p->sign, p->flags, p->in_place, p->basic);
    fflush(stdout);
    MPI_Abort(WORLD, 1);
}

static bool halves(const problem *p) { return p->kind == R2C || p->kind == C2R; }

static ptrdiff_t length(const problem *p, int axis) {
    return halves(p) && axis == p->rank - 1 ? p->n[axis] / 2 + 1 : p->n[axis];
}

static int cut(const problem *p, int side) {
    const unsigned flag = side ? FFTW_MPI_TRANSPOSED_OUT : FFTW_MPI_TRANSPOSED_IN;
    return p->kind == TRANSPOSE ? side : (p->flags & flag) != 0;
}

static int below(rng *r, int end) { return (int)rng_range(r, 0, end - 1); }

static problem draw(rng *r) {
    problem p = {.kind = below(r, KINDS), .sign = below(r, 2) ? 1 : -1};
    p.rank = p.kind == TRANSPOSE ? 2 : halves(&p) ? 2 + below(r, 3) : 1 + below(r, 4);
    p.in_place = below(r, 2);
    p.basic = below(r, 2);
    p.howmany = p.basic ? 1 : 1 + below(r, 7);
    for (int i = 0; i < p.rank; i++) {
        p.n[i] = 1 + below(r, p.rank == 1 ? 200 : i < 2 ? 14 : 6);
        p.r2r[i] = below(r, FFTW_RODFT11 + 1);
        p.n[i] += p.n[i] == 1 && p.r2r[i] == FFTW_REDFT00;
    }
    if (p.rank == 1) {
        p.flags = p.kind == DFT ? (unsigned)below(r, 4) * FFTW_MPI_SCRAMBLED_IN : 0;
        return p;
    }
    /* FFTW drops the axes of length 1 from these, and then cuts or exchanges the wrong ones. */
    for (int i = 0; i < 2 && (p.kind == DFT || p.kind == R2R); i++)
        p.n[i] += p.n[i] == 1;
    p.n[p.rank - 1] += halves(&p) && p.n[p.rank - 1] == 1; /* FFTW has no plan for those */
    p.flags = (unsigned)below(r, 4) * FFTW_MPI_TRANSPOSED_IN;
    for (int i = 0; i < 2 && !p.basic; i++) {
        const ptrdiff_t block = (length(&p, i) - 1) / processes + 1 + below(r, 3);
        p.block[i] = below(r, 2) && block < length(&p, i) ? block : FFTW_MPI_DEFAULT_BLOCK;
    }
    return p;
}

static sizes sizes_of(int l, const problem *p) {
    const ptrdiff_t n[] = {length(p, 0), length(p, 1), length(p, 2), length(p, 3)};
    ptrdiff_t c[2], s[2], elements;
#define PARTS &c[0], &s[0], &c[1], &s[1]
    if (p->rank == 1) { /* an r2r has the parts of many transforms */
        const ptrdiff_t howmany = p->kind == R2R ? p->howmany * processes : p->howmany;
        elements = howmany == 1 ? CALL(l, mpi_local_size_1d)(n[0], WORLD, p->sign, p->flags, PARTS)
                                : CALL(l, mpi_local_size_many_1d)(n[0], howmany, WORLD, p->sign,
                                                                  p->flags, PARTS);
        return (sizes){elements, {c[0], c[1]}, {s[0], s[1]}};
    }
    if (!p->basic)
        elements = CALL(l, mpi_local_size_many_transposed)(p->rank, n, p->howmany, p->block[0],
                                                           p->block[1], WORLD, PARTS);
    else if (p->rank == 2)
        elements = CALL(l, mpi_local_size_2d_transposed)(n[0], n[1], WORLD, PARTS);
    else if (p->rank == 3)
        elements = CALL(l, mpi_local_size_3d_transposed)(n[0], n[1], n[2], WORLD, PARTS);
    else
        elements = CALL(l, mpi_local_size_transposed)(p->rank, n, WORLD, PARTS);

    ptrdiff_t rows, first;
    const ptrdiff_t plain =
        !p->basic ? CALL(l, mpi_local_size_many)(p->rank, n, p->howmany, p->block[0], WORLD, &rows,
                                                 &first)
        : p->rank == 2 ? CALL(l, mpi_local_size_2d)(n[0], n[1], WORLD, &rows, &first)
        : p->rank == 3 ? CALL(l, mpi_local_size_3d)(n[0], n[1], n[2], WORLD, &rows, &first)
                       : CALL(l, mpi_local_size)(p->rank, n, WORLD, &rows, &first);
    require(rows == c[0] && first == s[0], p, "the rows depend on the call");
    if (cut(p, 0) == 0 && cut(p, 1) == 0)
        elements = plain;
    return (sizes){elements, {c[cut(p, 0)], c[cut(p, 1)]}, {s[cut(p, 0)], s[cut(p, 1)]}};
}

static NAME(plan) plan_of(int l, const problem *p, void *in, void *out) {
    const ptrdiff_t *n = p->n, ib = p->block[cut(p, 0)], ob = p->block[cut(p, 1)];
    const unsigned flags = p->flags | FFTW_ESTIMATE;
    const fftw_r2r_kind *k = p->r2r;
#define ARRAYS in, out, WORLD
#define PLAN(name, two, three, any)                                                                \
    (!p->basic      ? CALL(l, mpi_plan_many_##name)(p->rank, n, p->howmany, ib, ob, ARRAYS, any)   \
     : p->rank == 2 ? CALL(l, mpi_plan_##name##_2d)(n[0], n[1], ARRAYS, two)                       \
     : p->rank == 3 ? CALL(l, mpi_plan_##name##_3d)(n[0], n[1], n[2], ARRAYS, three)               \
                    : CALL(l, mpi_plan_##name)(p->rank, n, ARRAYS, any))
#define WITH(...) __VA_ARGS__, flags
    if (p->kind == DFT && p->rank == 1 && p->basic)
        return CALL(l, mpi_plan_dft_1d)(n[0], ARRAYS, p->sign, flags);
    switch (p->kind) {
    case DFT: return PLAN(dft, WITH(p->sign), WITH(p->sign), WITH(p->sign));
    case R2C: return PLAN(dft_r2c, flags, flags, flags);
    case C2R: return PLAN(dft_c2r, flags, flags, flags);
    case R2R: return PLAN(r2r, WITH(k[0], k[1]), WITH(k[0], k[1], k[2]), WITH(k));
    default:
        return p->basic ? CALL(l, mpi_plan_transpose)(n[0], n[1], ARRAYS, flags)
                        : CALL(l, mpi_plan_many_transpose)(n[0], n[1], p->howmany, ib, ob, ARRAYS,
                                                           flags);
    }
}

static void execute(int l, const problem *p, NAME(plan) plan, void *in, void *out) {
    if (p->basic)
        CALL(l, execute)(plan);
    else if (p->kind == DFT)
        CALL(l, mpi_execute_dft)(plan, in, out);
    else if (p->kind == R2C)
        CALL(l, mpi_execute_dft_r2c)(plan, in, out);
    else if (p->kind == C2R)
        CALL(l, mpi_execute_dft_c2r)(plan, in, out);
    else
        CALL(l, mpi_execute_r2r)(plan, in, out);
}

/* The output, followed by a guard. Null if there is no plan. */
static real *result_of(int l, const problem *p, ptrdiff_t reals) {
    enum { GUARD = 16 };
    real *arrays[2];
    const ptrdiff_t room = reals + GUARD + (l == THEIRS ? 4096 : 0); /* it overruns for primes */
    for (int i = 0; i < 2; i++)
        arrays[i] = CALL(l, alloc_real)((size_t)room);
    real *out = arrays[0], *in = p->in_place ? out : arrays[1];
    NAME(plan) plan = plan_of(l, p, in, out);
    rng r = {(uint64_t)process};
    for (ptrdiff_t i = 0; i < reals + GUARD; i++) {
        out[i] = 7;
        in[i] = i < reals ? (real)rng_signed(&r) : 7;
    }
    if (plan)
        execute(l, p, plan, in, out);
    CALL(l, destroy_plan)(plan);
    for (int i = 0; i < GUARD && l == OURS; i++)
        require(out[reals + i] == 7 && in[reals + i] == 7, p, "it wrote past the local size");
    free(arrays[1]);
    if (plan)
        return out;
    free(out);
    return NULL;
}

/* False if FFTW has no plan. */
static bool compare(const problem *p) {
    const sizes theirs = sizes_of(THEIRS, p), ours = sizes_of(OURS, p);
    for (int side = 0; side < 2; side++)
        require(ours.count[side] == theirs.count[side] && ours.start[side] == theirs.start[side], p,
                "the parts differ");
    require(ours.elements >= theirs.elements, p, "the local size is less");
    require(ours.elements == theirs.elements || p->n[0] == 1 || p->n[1] == 1 ||
                (p->rank == 1 && p->flags) || p->block[0] || p->block[1],
            p, "the local size is more");

    const int parts = p->kind < R2R ? 2 : 1;
    real *expected = result_of(THEIRS, p, parts * ours.elements);
    real *got = result_of(OURS, p, parts * ours.elements);
    require(got || !expected, p, "there is no plan");
    ptrdiff_t count = parts * p->howmany * ours.count[1];
    double points = 1;
    for (int axis = 0; axis < p->rank; axis++) {
        count *= axis == cut(p, 1) ? 1 : length(p, axis);
        points *= 4 * (double)p->n[axis];
    }
    const ptrdiff_t last = p->n[p->rank - 1], row = 2 * length(p, p->rank - 1);
    for (ptrdiff_t i = 0; expected && got && i < count; i++)
        if (p->kind != C2R || i / p->howmany % row < last)
            require(fabs((double)got[i] - expected[i]) < TOLERANCE * sqrt(points), p,
                    "the results differ");
    const bool compared = expected;
    free(expected);
    free(got);
    return compared;
}

/* With one of the first two axes of length 1, both orders in memory are the same. The input is
 * 1 at point 1 of the other axis. */
static void check_thin_arrays(void) {
    enum { N = 7, DEPTH = 3 };
    for (unsigned i = 0; i < 8; i++) {
        const int long_axis = i / 4;
        problem p = {DFT, 3, -1, {1, 1, DEPTH}, 1, .flags = i % 4 * FFTW_MPI_TRANSPOSED_IN};
        p.n[long_axis] = N;
        sizes own = sizes_of(OURS, &p);
        for (int side = 0; side < 2; side++)
            own.count[side] *= cut(&p, side) == long_axis ? 1 : N;
        NAME(complex) x[N * DEPTH] = {{0}};
        if (own.start[0] <= 1 && own.start[0] + own.count[0] > 1)
            x[(1 - own.start[0]) * DEPTH][0] = 1;
        NAME(plan) plan = plan_of(OURS, &p, x, x);
        execute(OURS, &p, plan, x, x);
        CALL(OURS, destroy_plan)(plan);
        for (ptrdiff_t k = 0; k < own.count[1] * DEPTH; k++) {
            const ptrdiff_t bin = own.start[1] + k / DEPTH;
            const double angle = -2 * M_PI * (double)bin / N;
            require(hypot(x[k][0] - cos(angle), x[k][1] - sin(angle)) < TOLERANCE, &p,
                    "it is wrong");
        }
    }
}

static void check_refusals(void) {
    const problem bad[] = {
        {DFT, 2, 1, {4, 0}, .howmany = 1},
        {DFT, 2, 1, {4, 4}, .howmany = -1},
        {DFT, 2, 1, {PTRDIFF_MAX, PTRDIFF_MAX}, .howmany = 1},
        {DFT, 2, 1, {100, 4}, .howmany = 1, .block = {1}},
        {R2C, 1, 1, {64}, .howmany = 1},
        {R2R, 2, 1, {1, 4}, .howmany = 1, .r2r = {FFTW_REDFT00}},
        {TRANSPOSE, 2, 1, {4, 4}, .howmany = 1, .block = {0, -1}},
    };
    for (const problem *p = bad; p < bad + sizeof bad / sizeof *bad; p++)
        require(!plan_of(OURS, p, NULL, NULL), p, "it has a plan");
}

static void check_wisdom(void) {
    char text[200];
    snprintf(text, sizeof text,
             "(fftw-3.3.9 " PREFIX "wisdom #x1 #x2 #x3 #x4 (of_%d 0 #x0 #x0 #x0 #x1 #x2 #x3 #x4))",
             process);
    CALL(OURS, import_wisdom_from_string)(text);
    CALL(OURS, mpi_gather_wisdom)(WORLD);
    CALL(OURS, mpi_broadcast_wisdom)(WORLD);
    char *all = CALL(OURS, export_wisdom_to_string)();
    for (int other = 0; other < processes; other++) {
        snprintf(text, sizeof text, "(of_%d ", other);
        require(strstr(all, text), &(problem){0}, "wisdom was lost");
    }
    free(all);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &process);
    MPI_Comm_size(WORLD, &processes);
    wingbeat = dlopen(WINGBEAT_PATH, RTLD_NOW);
    const problem none = {0};
    require(wingbeat && !*(const char *)dlsym(wingbeat, PREFIX "cc"), &none, "ours did not load");
    CALL(THEIRS, mpi_init)();
    CALL(OURS, mpi_init)();

    const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    rng r = {(uint64_t)(processes * BITS)};
    long compared = 0;
    for (long i = 0; i < count; i++) {
        const problem p = draw(&r);
        compared += compare(&p);
    }
    require(2 * compared > count, &none, "too few were compared");
    check_thin_arrays();
    check_refusals();
    check_wisdom();
    if (process == 0)
        printf("%ld of %ld problems have a plan in FFTW, and agree\n", compared, count);
    CALL(OURS, mpi_cleanup)();
    MPI_Finalize();
    return 0;
}
