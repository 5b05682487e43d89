/* A distributed transform is a few legs: plans of libfftw3 for the axes that each process holds
 * whole, and between them reshapes of the distributed layer, which change the axis that is cut. A
 * distributed plan of the native API could not do it all, having no r2r and at most 8 axes.
 *
 * A reshape needs two arrays, so the data goes to and fro between the output and one work area. The
 * input is only read. Where the two sides differ in their order, a transform does the transposing,
 * so that every reshape moves long runs. */
#include "plan.h"

#include "base/arith.h"
#include "base/roots.h"
#include "compat/fftw/plan.h"
#include "compat/fftw/scratch.h"
#include "compat/mpi/network.h"
#include "os/os.h"

#include <stdlib.h>

typedef enum array { INPUT = IN, OUTPUT = OUT, WORK } array;

/* Where the data is between two legs. */
typedef struct place {
    array array;
    wb_fftw_slabs slabs;
    bool real; /* the real side of an r2c or a c2r, whose rows are padded */
} place;

/* Sets of axes. */
enum { AXIS_0 = 1, AXIS_1 = 2, CELL = 4, ALL_AXES = 7 };

/* It has a transform, a reshape, or else twiddles. */
typedef struct leg {
    array from, to;
    wingbeat_kind kind;
    handle transform;
    wingbeat_spread *reshape;
} leg;

typedef struct mpi_plan {
    wb_fftw_plan base;
    wb_fftw_dim dims[1 + WB_FFTW_MAX_RANK]; /* the base's, for the count of operations */
    wb_fftw_mpi_problem problem;
    wb_mpi_network mpi;
    wb_circle roots; /* if it is folded */
    size_t work_bytes;
    int leg_count;
    leg legs[6];
} mpi_plan;

/* ---- This process's part of a place ---------------------------------------------------------- */

typedef struct part {
    int64_t start[2], n[WB_FFTW_MAX_RANK], strides[WB_FFTW_MAX_RANK];
    int64_t cell, size; /* like the strides, in elements */
    int reals;          /* in an element */
} part;

static bool halves(const wb_fftw_mpi_problem *p) {
    return p->kind == WINGBEAT_R2C || p->kind == WINGBEAT_C2R;
}

/* The elements that an axis takes up. */
static int64_t room(const wb_fftw_mpi_problem *p, int axis, bool real_side) {
    return halves(p) && axis == p->rank - 1 ? (p->n[axis] / 2 + 1) * (1 + real_side) : p->n[axis];
}

static part part_of(const mpi_plan *plan, place at) {
    const wb_fftw_mpi_problem *p = &plan->problem;
    const int cut = at.slabs.cut, outer = at.slabs.outer;
    part own = {.cell = p->howmany, .reals = at.real || p->kind == WINGBEAT_R2R ? 1 : 2};
    for (int axis = 0; axis < p->rank; axis++)
        own.n[axis] = room(p, axis, at.real);
    const wb_fftw_range range = wb_fftw_range_of(
        own.n[cut], at.slabs.thickness, plan->mpi.network.process, plan->mpi.network.processes);
    own.start[cut] = range.start;
    own.n[cut] = range.count;
    for (int axis = p->rank - 1; axis >= 2; axis--) {
        own.strides[axis] = own.cell;
        own.cell *= own.n[axis];
    }
    own.strides[!outer] = own.cell;
    own.strides[outer] = own.cell * own.n[!outer];
    own.size = own.strides[outer] * own.n[outer];
    return own;
}

/* ---- Legs ------------------------------------------------------------------------------------ */

static leg *add_leg(mpi_plan *plan, place *at, place to, const part *target) {
    if (to.array == WORK)
        plan->work_bytes = (size_t)wb_max((int64_t)plan->work_bytes,
                                          target->size * target->reals * (int64_t)sizeof(real));
    leg *next = &plan->legs[plan->leg_count++];
    *next = (leg){.from = at->array, .to = to.array};
    *at = to;
    return next;
}

static wingbeat_kind kind_between(const wb_fftw_mpi_problem *p, place from, place to) {
    return from.real || to.real || p->kind == WINGBEAT_R2R ? p->kind : WINGBEAT_C2C;
}

/* Transforms those of `axes` that the problem does, and loops over the others. */
static void transform(mpi_plan *plan, place *at, place to, unsigned axes) {
    const wb_fftw_mpi_problem *p = &plan->problem;
    const part source = part_of(plan, *at), target = part_of(plan, to);
    fftw_iodim64 dims[WB_FFTW_MAX_RANK], loops[WB_FFTW_MAX_RANK + 1] = {{p->howmany, 1, 1}};
    fftw_r2r_kind kinds[WB_FFTW_MAX_RANK];
    int rank = 0, loop_count = 1;
    for (int axis = 0; axis < p->rank; axis++) {
        fftw_iodim64 dim = {source.n[axis], source.strides[axis], target.strides[axis]};
        if (axis < p->transformed && axes >> wb_min(axis, 2) & 1) {
            dim.n = p->n[axis];
            kinds[rank] = p->kinds[axis];
            dims[rank++] = dim;
        } else {
            loops[loop_count++] = dim;
        }
    }
    /* A planner reads neither array, and only asks whether they are one. */
    void *const arrays[] = {plan->base.arrays.data[IN], plan->base.arrays.data[OUT], plan};
    void *in = arrays[at->array], *out = arrays[to.array];
    const unsigned flags = p->flags & (FFTW_PRESERVE_INPUT | FFTW_DESTROY_INPUT);
    const wingbeat_kind kind = kind_between(p, *at, to);
    leg *next = add_leg(plan, at, to, &target);
    next->kind = kind;
    if (kind == WINGBEAT_C2C)
        next->transform =
            FFTW(plan_guru64_dft)(rank, dims, loop_count, loops, in, out, p->sign, flags);
    else if (kind == WINGBEAT_R2C)
        next->transform = FFTW(plan_guru64_dft_r2c)(rank, dims, loop_count, loops, in, out, flags);
    else if (kind == WINGBEAT_C2R)
        next->transform = FFTW(plan_guru64_dft_c2r)(rank, dims, loop_count, loops, in, out, flags);
    else
        next->transform =
            FFTW(plan_guru64_r2r)(rank, dims, loop_count, loops, in, out, kinds, flags);
    if (!next->transform)
        wb_fftw_abort("a process's part of a distributed transform was refused");
}

/* A part as a box of reals, whose third axis runs through a cell. */
typedef struct box {
    int64_t lower[3], upper[3], strides[3];
} box;

static box box_of(const part *own) {
    return (box){
        {own->start[0], own->start[1], 0},
        {own->start[0] + own->n[0], own->start[1] + own->n[1], own->cell * own->reals},
        {own->strides[0] * own->reals, own->strides[1] * own->reals, 1},
    };
}

static void reshape(mpi_plan *plan, place *at, place to) {
    const part source = part_of(plan, *at), target = part_of(plan, to);
    const box in = box_of(&source), out = box_of(&target);
    const wingbeat_share share = {
        sizeof share, WINGBEAT_DEVICE_CPU, in.lower,  in.upper,
        in.strides,   out.lower,           out.upper, out.strides,
    };
    const wingbeat_spread_problem problem = {
        .size = sizeof problem,
        .batch_rank = 3,
        .share_count = 1,
        .shares = &share,
        .network = &plan->mpi.network,
        .threads = 1,
        .element_bytes = sizeof(real),
    };
    if (wingbeat_spread_create(&problem, &add_leg(plan, at, to, &target)->reshape) != WINGBEAT_OK)
        wb_fftw_abort(wingbeat_last_error());
}

/* ---- Which legs ------------------------------------------------------------------------------ */

static unsigned only(int axis) { return 1u << axis; }

static unsigned all_but(int axis) { return ALL_AXES & ~only(axis); }

/* A folded transform has the columns of its matrix here when it needs its twiddles. */
static const place twiddled = {WORK, {.cut = 1, .outer = 0}, false};

/* The four-step transform (Bailey, "FFTs in external or hierarchical memory", 1990): columns, then
 * twiddles, then rows. A scrambled side spares the reshape at its end. */
static void plan_folded(mpi_plan *plan, place at, place end) {
    if (at.slabs.cut == 0)
        reshape(plan, &at, twiddled);
    transform(plan, &at, twiddled, AXIS_0);
    plan->legs[plan->leg_count++] = (leg){.from = WORK, .to = WORK};
    if (!wb_circle_init(&plan->roots, plan->problem.n[0] * plan->problem.n[1]))
        wb_fftw_abort("out of memory for roots of unity");
    reshape(plan, &at, (place){OUTPUT, {.cut = 0, .outer = 0}, false});
    if (end.slabs.cut == 0) {
        transform(plan, &at, end, AXIS_1);
    } else {
        transform(plan, &at, (place){WORK, {.cut = 0, .outer = 1}, false}, AXIS_1);
        reshape(plan, &at, end);
    }
}

/* One reshape, since the two sides are cut along different axes. A c2r does its real axis last. */
static void plan_one_way(mpi_plan *plan, place at, place end) {
    const unsigned first = end.real ? only(end.slabs.cut) : all_but(at.slabs.cut);
    const wb_fftw_slabs turned = {at.slabs.cut, end.slabs.outer, at.slabs.thickness};
    transform(plan, &at, (place){WORK, turned, false}, first);
    reshape(plan, &at, (place){OUTPUT, end.slabs, false});
    transform(plan, &at, end, ALL_AXES & ~first);
}

/* Two reshapes, around the transform of the axis that both sides have cut. */
static void plan_round_trip(mpi_plan *plan, place at, place end) {
    const int cut = at.slabs.cut;
    const bool real_first = at.real;
    if (real_first)
        transform(plan, &at, (place){OUTPUT, at.slabs, false}, all_but(cut));
    reshape(plan, &at, (place){WORK, {.cut = !cut, .outer = at.slabs.outer}, false});
    transform(plan, &at, at, only(cut));
    reshape(plan, &at, (place){OUTPUT, end.slabs, false});
    if (!real_first)
        transform(plan, &at, end, all_but(cut));
}

static bool is_on_one_process(const mpi_plan *plan, place at) {
    const int64_t n = room(&plan->problem, at.slabs.cut, at.real);
    return wb_fftw_range_of(n, at.slabs.thickness, 0, plan->mpi.network.processes).count == n;
}

static void plan_legs(mpi_plan *plan) {
    const wb_fftw_mpi_problem *p = &plan->problem;
    place start = {INPUT, p->slabs[IN], p->kind == WINGBEAT_R2C};
    const place end = {OUTPUT, p->slabs[OUT], p->kind == WINGBEAT_C2R};
    if (p->folded) {
        plan_folded(plan, start, end);
    } else if (is_on_one_process(plan, start) && is_on_one_process(plan, end)) {
        if (plan->mpi.network.process == 0)
            transform(plan, &start, end, ALL_AXES);
    } else if (start.slabs.cut != end.slabs.cut) {
        plan_one_way(plan, start, end);
    } else {
        plan_round_trip(plan, start, end);
    }
}

/* ---- Execution ------------------------------------------------------------------------------- */

/* Multiplies cell (i, j) by the root of unity of i j. */
static void twiddle(const mpi_plan *plan, real *x) {
    const part own = part_of(plan, twiddled);
    const double sign = plan->problem.sign == FFTW_FORWARD ? 1 : -1;
    for (int64_t i = 0; i < own.n[0]; i++)
        for (int64_t j = own.start[1]; j < own.start[1] + own.n[1]; j++) {
            const wb_point root = wb_circle_at(&plan->roots, i * j);
            for (const real *end = x + 2 * own.cell; x < end; x += 2) {
                const double re = x[0], im = x[1];
                x[0] = (real)(re * root.re - im * sign * root.im);
                x[1] = (real)(re * sign * root.im + im * root.re);
            }
        }
}

static void run_leg(const mpi_plan *plan, const leg *l, void *in, void *out) {
    if (l->reshape) {
        const wingbeat_spread_call call = {.size = sizeof call, .inputs = &in, .outputs = &out};
        if (wingbeat_spread_execute(l->reshape, &call) != WINGBEAT_OK)
            wb_fftw_abort(wingbeat_last_error());
    } else if (!l->transform) {
        twiddle(plan, out);
    } else if (l->kind == WINGBEAT_C2C) {
        FFTW(execute_dft)(l->transform, in, out);
    } else if (l->kind == WINGBEAT_R2C) {
        FFTW(execute_dft_r2c)(l->transform, in, out);
    } else if (l->kind == WINGBEAT_C2R) {
        FFTW(execute_dft_c2r)(l->transform, in, out);
    } else {
        FFTW(execute_r2r)(l->transform, in, out);
    }
}

static void execute(wb_fftw_plan *base, const wb_fftw_arrays *given) {
    const mpi_plan *plan = (mpi_plan *)base;
    wb_fftw_scratch *work = wb_fftw_scratch_take(plan->work_bytes);
    void *const arrays[] = {given->data[IN], given->data[OUT], work->data};
    for (const leg *l = plan->legs; l < plan->legs + plan->leg_count; l++)
        run_leg(plan, l, arrays[l->from], arrays[l->to]);
    wb_fftw_scratch_give(work);
}

/* ---- Plans ----------------------------------------------------------------------------------- */

static void describe(const wb_fftw_plan *base, wb_text *text) {
    static const char *const names[] = {"input", "output", "work area"};
    const mpi_plan *plan = (const mpi_plan *)base;
    wb_print(text, "Wingbeat %s: process %d of %d\n", wingbeat_version(), plan->mpi.network.process,
             plan->mpi.network.processes);
    for (const leg *l = plan->legs; l < plan->legs + plan->leg_count; l++) {
        char *passes = l->transform ? FFTW(sprint_plan)(l->transform) : NULL;
        wb_print(text, "%s to %s: %s", names[l->from], names[l->to],
                 passes       ? passes
                 : l->reshape ? "a reshape\n"
                              : "twiddles\n");
        free(passes);
    }
}

static void destroy(wb_fftw_plan *base) {
    mpi_plan *plan = (mpi_plan *)base;
    for (const leg *l = plan->legs; l < plan->legs + plan->leg_count; l++) {
        FFTW(destroy_plan)(l->transform);
        wingbeat_spread_destroy(l->reshape);
    }
    wb_fftw_scratch_release(plan->work_bytes);
    wb_circle_free(&plan->roots);
    if (wb_mpi_is_running())
        MPI_Comm_free(&plan->mpi.comm);
    free(plan);
}

static bool slabs_hold_all(const wb_fftw_mpi_problem *p, int processes) {
    for (int side = IN; side < SIDES; side++) {
        const wb_fftw_slabs slabs = p->slabs[side];
        const bool real_side = p->kind == (side == IN ? WINGBEAT_R2C : WINGBEAT_C2R);
        if (real_side && slabs.cut != 0)
            return wb_fftw_refuse("the real side of an r2c or a c2r cannot be transposed");
        const int64_t least = wb_ceil_div(room(p, slabs.cut, false), processes);
        if (slabs.thickness != 0 && slabs.thickness < least)
            return wb_fftw_refuse("a block is too short for so few processes");
    }
    return true;
}

handle wb_fftw_mpi_plan_create(const wb_fftw_mpi_problem *problem, void *in, void *out,
                               MPI_Comm comm) {
    static const wb_fftw_plan_type type = {execute, describe, destroy};
    int processes;
    MPI_Comm_size(comm, &processes);
    if (!slabs_hold_all(problem, processes))
        return NULL;
    MPI_Comm copy;
    if (MPI_Comm_dup(comm, &copy) != MPI_SUCCESS)
        wb_fftw_abort("MPI could not duplicate the communicator");
    mpi_plan *plan = wb_fftw_needed(wb_allocate(1, sizeof *plan));
    plan->base.type = &type;
    plan->base.arrays = (wb_fftw_arrays){.data = {in, out}};
    plan->base.problem = (wb_fftw_problem){
        .kind = problem->kind, .batch_rank = 1, .rank = problem->transformed, .dims = plan->dims};
    plan->dims[0].n = problem->howmany;
    for (int axis = 0; axis < problem->rank; axis++)
        if (axis < problem->transformed)
            plan->dims[1 + axis].n = problem->n[axis];
        else
            plan->dims[0].n *= problem->n[axis];
    plan->problem = *problem;
    wb_mpi_network_init(&plan->mpi, copy);
    if (plan->dims[0].n > 0)
        plan_legs(plan);
    wb_fftw_scratch_reserve(plan->work_bytes);
    return (handle)plan;
}
