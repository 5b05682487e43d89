/* FFTW's calls that use plans, and its allocators. */
#include "os/os.h"
#include "plan.h"
#include "precision.h"

#include <math.h>
#include <stdlib.h>

/* Programs hold copies of these that are as long as FFTW's, so they must not be longer. */
const char FFTW(version)[] = "fftw-3.3.10";
const char FFTW(cc)[] = "";
const char FFTW(codelet_optim)[] = "";

static wb_fftw_plan *checked(handle plan) {
    if (!plan)
        wb_fftw_abort("a null plan was executed. WINGBEAT_LOG=error shows why none was made");
    return (wb_fftw_plan *)plan;
}

static inline void execute(handle given, wb_fftw_arrays arrays) {
    wb_fftw_plan *plan = checked(given);
    if (plan->shortcut && wb_fftw_placement_of(&arrays) == plan->placement) {
        const wingbeat_call call = wb_fftw_native_call(plan->shortcut, &arrays, NULL);
        if (wingbeat_execute(plan->shortcut->plan, &call) == WINGBEAT_OK)
            return;
    }
    plan->type->execute(plan, &arrays);
}

void FFTW(execute)(handle given) {
    wb_fftw_plan *plan = checked(given);
    if (!plan->shortcut || wingbeat_execute(plan->shortcut->plan, &plan->call) != WINGBEAT_OK)
        plan->type->execute(plan, &plan->arrays);
}

void FFTW(execute_dft)(handle plan, pair *in, pair *out) {
    execute(plan, (wb_fftw_arrays){.data = {in, out}});
}

void FFTW(execute_dft_r2c)(handle plan, real *in, pair *out) {
    execute(plan, (wb_fftw_arrays){.data = {in, out}});
}

void FFTW(execute_dft_c2r)(handle plan, pair *in, real *out) {
    execute(plan, (wb_fftw_arrays){.data = {in, out}});
}

void FFTW(execute_r2r)(handle plan, real *in, real *out) {
    execute(plan, (wb_fftw_arrays){.data = {in, out}});
}

void FFTW(execute_split_dft)(handle plan, real *ri, real *ii, real *ro, real *io) {
    execute(plan, (wb_fftw_arrays){{ri, ro}, {ii, io}});
}

void FFTW(execute_split_dft_r2c)(handle plan, real *in, real *ro, real *io) {
    execute(plan, (wb_fftw_arrays){{in, ro}, {NULL, io}});
}

void FFTW(execute_split_dft_c2r)(handle plan, real *ri, real *ii, real *out) {
    execute(plan, (wb_fftw_arrays){{ri, out}, {ii, NULL}});
}

/* A plan never changes, so its copies are itself. */
handle FFTW(copy_plan)(handle plan) {
    if (plan)
        ((wb_fftw_plan *)plan)->copies++;
    return plan;
}

void FFTW(destroy_plan)(handle given) {
    wb_fftw_plan *plan = (wb_fftw_plan *)given;
    if (plan && plan->copies-- == 0)
        plan->type->destroy(plan);
}

/* ---- About a plan ---------------------------------------------------------------------------- */

char *FFTW(sprint_plan)(handle given) {
    const wb_fftw_plan *plan = (wb_fftw_plan *)given;
    wb_text text = {0};
    if (plan)
        plan->type->describe(plan, &text);
    else
        wb_print(&text, "a null plan\n");
    return wb_fftw_needed(text.failed ? NULL : text.data);
}

void FFTW(fprint_plan)(handle plan, FILE *file) {
    char *text = FFTW(sprint_plan)(plan);
    if (file)
        fputs(text, file);
    free(text);
}

void FFTW(print_plan)(handle plan) { FFTW(fprint_plan)(plan, stdout); }

/* The customary count: 5 N log2 N for complex data, and half of that for real data. */
double FFTW(estimate_cost)(handle plan) {
    if (!plan)
        return 0;
    const wb_fftw_problem *problem = &((wb_fftw_plan *)plan)->problem;
    double batch = 1, length = 1;
    for (int i = 0; i < wb_fftw_dim_count(problem); i++)
        *(i < problem->batch_rank ? &batch : &length) *= (double)problem->dims[i].n;
    return (problem->kind == WINGBEAT_C2C ? 5 : 2.5) * batch * length * log2(length);
}

double FFTW(cost)(handle plan) { return FFTW(estimate_cost)(plan); }

/* A radix-2 butterfly has 6 additions and 4 multiplications. */
void FFTW(flops)(handle plan, double *adds, double *multiplies, double *fused) {
    *adds = 0.6 * FFTW(estimate_cost)(plan);
    *multiplies = 0.4 * FFTW(estimate_cost)(plan);
    *fused = 0;
}

/* Planning makes no search that a limit could cut short. */
void FFTW(set_timelimit)(double seconds) { (void)seconds; }

/* ---- Memory ---------------------------------------------------------------------------------- */

/* FFTW gives a pointer even for no bytes, and programs take null for failure. */
static void *allocate(size_t count, size_t size) {
    return wb_allocate_aligned((int64_t)count, size, 64);
}

void *FFTW(malloc)(size_t bytes) { return allocate(bytes, 1); }

real *FFTW(alloc_real)(size_t count) { return allocate(count, sizeof(real)); }

pair *FFTW(alloc_complex)(size_t count) { return allocate(count, sizeof(pair)); }

void FFTW(free)(void *pointer) { wb_free_aligned(pointer); }

/* Any plan runs on any arrays here, but programs also use this to check their own alignment. */
int FFTW(alignment_of)(real *pointer) { return (int)((uintptr_t)pointer % 16); }
