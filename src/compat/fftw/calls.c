/* FFTW's calls that use plans, and its allocators. */
#include "plan.h"
#include "precision.h"

#include <stdlib.h>

/* Programs hold copies of these that are as long as FFTW's, so they must not be longer. */
const char FFTW(version)[] = "fftw-3.3.10";
const char FFTW(cc)[] = "";
const char FFTW(codelet_optim)[] = "";

static void execute(handle plan, wb_fftw_arrays arrays) {
    if (plan)
        wb_fftw_execute((wb_fftw_plan *)plan, &arrays);
    else
        wb_fftw_refuse("a null plan was executed");
}

void FFTW(execute)(handle plan) {
    execute(plan, plan ? ((wb_fftw_plan *)plan)->arrays : (wb_fftw_arrays){0});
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

void FFTW(destroy_plan)(handle plan) { wb_fftw_plan_destroy((wb_fftw_plan *)plan); }

/* ---- About a plan ---------------------------------------------------------------------------- */

void FFTW(fprint_plan)(handle plan, FILE *file) {
    if (plan && file)
        wb_fftw_route_print(((wb_fftw_plan *)plan)->planned, file);
}

void FFTW(print_plan)(handle plan) { FFTW(fprint_plan)(plan, stdout); }

char *FFTW(sprint_plan)(handle plan) {
    char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    if (file) {
        FFTW(fprint_plan)(plan, file);
        fclose(file);
    }
    return text;
}

double FFTW(estimate_cost)(handle plan) { return wb_fftw_plan_flops((wb_fftw_plan *)plan); }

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
void *FFTW(malloc)(size_t bytes) {
    void *pointer;
    return posix_memalign(&pointer, 64, bytes ? bytes : 1) == 0 ? pointer : NULL;
}

real *FFTW(alloc_real)(size_t count) {
    return count <= SIZE_MAX / sizeof(real) ? FFTW(malloc)(count * sizeof(real)) : NULL;
}

pair *FFTW(alloc_complex)(size_t count) {
    return count <= SIZE_MAX / sizeof(pair) ? FFTW(malloc)(count * sizeof(pair)) : NULL;
}

void FFTW(free)(void *pointer) { free(pointer); }

/* Any plan runs on any arrays here, but programs also use this to check their own alignment. */
int FFTW(alignment_of)(real *pointer) { return (int)((uintptr_t)pointer % 16); }
