/* FFTW, planning with FFTW_MEASURE, and Intel's MKL through its copy of FFTW's interface. */
#include "contender.h"

#include "commands.h"
#include "symbols.h"

/* FFTW searches for up to this long for each plan. */
#define PLANNING_SECONDS 2.0
#define MEASURE 0u

typedef struct dimension {
    ptrdiff_t n, input_stride, output_stride;
} dimension;

#define GURU int rank, const dimension *, int batch_rank, const dimension *, void *in, void *out

typedef struct interface {
    void *(*plan_c2c)(GURU, int sign, unsigned flags);
    void *(*plan_r2c)(GURU, unsigned flags);
    void *(*plan_c2r)(GURU, unsigned flags);
    void *(*plan_r2r)(GURU, const int *kinds, unsigned flags);
    void (*execute[4])(void *plan, void *in, void *out); /* by wingbeat_kind */
    void (*destroy)(void *plan);
} interface;

static interface interfaces[2][2]; /* [is MKL][precision] */

typedef struct fftw_plan {
    void *plan;
    void (*execute)(void *plan, void *in, void *out);
    void (*destroy)(void *plan);
} fftw_plan;

static const char *symbol(wingbeat_precision precision, const char *name) {
    static char text[64];
    snprintf(text, sizeof text, "fftw%s_%s", precision == WINGBEAT_F32 ? "f" : "", name);
    return text;
}

static bool bind_interface(interface *f, void *library, wingbeat_precision p) {
    return library && WB_BIND(f->plan_c2c, library, symbol(p, "plan_guru64_dft")) &&
           WB_BIND(f->plan_r2c, library, symbol(p, "plan_guru64_dft_r2c")) &&
           WB_BIND(f->plan_c2r, library, symbol(p, "plan_guru64_dft_c2r")) &&
           WB_BIND(f->plan_r2r, library, symbol(p, "plan_guru64_r2r")) &&
           WB_BIND(f->execute[WINGBEAT_C2C], library, symbol(p, "execute_dft")) &&
           WB_BIND(f->execute[WINGBEAT_R2C], library, symbol(p, "execute_dft_r2c")) &&
           WB_BIND(f->execute[WINGBEAT_C2R], library, symbol(p, "execute_dft_c2r")) &&
           WB_BIND(f->execute[WINGBEAT_R2R], library, symbol(p, "execute_r2r")) &&
           WB_BIND(f->destroy, library, symbol(p, "destroy_plan"));
}

static bool open_precision(wingbeat_precision p, int threads) {
    char name[32];
    snprintf(name, sizeof name, "libfftw3%s%s", p == WINGBEAT_F32 ? "f" : "",
             WB_WINDOWS    ? "-3.dll"
             : threads > 1 ? "_threads.so.3"
                           : ".so.3");
    void *library = open_peer(name);
    int (*init_threads)(void);
    void (*use_threads)(int count), (*limit_planning)(double seconds);
    if (!bind_interface(&interfaces[0][p], library, p) ||
        !WB_BIND(limit_planning, library, symbol(p, "set_timelimit")))
        return false;
    if (threads > 1) {
        if (!WB_BIND(init_threads, library, symbol(p, "init_threads")) ||
            !WB_BIND(use_threads, library, symbol(p, "plan_with_nthreads")) || !init_threads())
            return false;
        use_threads(threads);
    }
    limit_planning(PLANNING_SECONDS);
    return true;
}

static bool open_fftw(const contender *self, const settings *s) {
    (void)self;
    return open_precision(WINGBEAT_F32, s->threads) && open_precision(WINGBEAT_F64, s->threads);
}

static bool open_mkl(const contender *self, const settings *s) {
    (void)self;
    static const char *const names[] = {"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so",
                                        "mkl_rt.2.dll"};
    void *library = NULL, (*use_threads)(int count);
    for (int i = 0; !library && i < COUNT(names); i++)
        library = open_peer(names[i]);
    if (!bind_interface(&interfaces[1][WINGBEAT_F32], library, WINGBEAT_F32) ||
        !bind_interface(&interfaces[1][WINGBEAT_F64], library, WINGBEAT_F64) ||
        !WB_BIND(use_threads, library, "MKL_Set_Num_Threads"))
        return false;
    use_threads(s->threads);
    return true;
}

static bool fftw_offers(const fft_case *c) { return case_number_bytes(c) > 2; }
static bool mkl_offers(const fft_case *c) { return fftw_offers(c) && c->kind != WINGBEAT_R2R; }

static void *plan_guru(const interface *f, const request *r, void *x, void *y) {
    static const int r2r[] = {
        [WINGBEAT_R2HC] = 0, [WINGBEAT_HC2R] = 1, [WINGBEAT_HARTLEY] = 2, [WINGBEAT_DCT1] = 3,
        [WINGBEAT_DCT3] = 4, [WINGBEAT_DCT2] = 5, [WINGBEAT_DCT4] = 6,    [WINGBEAT_DST1] = 7,
        [WINGBEAT_DST3] = 8, [WINGBEAT_DST2] = 9, [WINGBEAT_DST4] = 10};
    const fft_case *c = &r->c;
    const case_side in = case_input(c), out = case_output(c);
    dimension axes[WINGBEAT_MAX_RANK], batch = {c->batch, in.distance, out.distance};
    int kinds[WINGBEAT_MAX_RANK];
    for (int a = 0; a < c->rank; a++) {
        axes[a] = (dimension){c->shape[a], in.strides[a], out.strides[a]};
        kinds[a] = r2r[c->r2r];
    }
    switch (c->kind) {
    case WINGBEAT_R2C: return f->plan_r2c(c->rank, axes, 1, &batch, x, y, MEASURE);
    case WINGBEAT_C2R: return f->plan_c2r(c->rank, axes, 1, &batch, x, y, MEASURE);
    case WINGBEAT_R2R: return f->plan_r2r(c->rank, axes, 1, &batch, x, y, kinds, MEASURE);
    default: return f->plan_c2c(c->rank, axes, 1, &batch, x, y, r->inverse ? 1 : -1, MEASURE);
    }
}

/* Measuring overwrites the arrays, so it gets its own, aligned as the later ones will be. */
static void *plan(request *r) {
    const interface *f = &interfaces[r->who == &mkl_library][r->c.precision];
    void *x = NULL, *y = NULL, *made = NULL;
    if (wingbeat_malloc(WINGBEAT_DEVICE_CPU, case_input(&r->c).bytes, &x) == WINGBEAT_OK &&
        wingbeat_malloc(WINGBEAT_DEVICE_CPU, case_output(&r->c).bytes, &y) == WINGBEAT_OK)
        made = plan_guru(f, r, x, r->c.layout == LAYOUT_IN_PLACE ? x : y);
    wingbeat_free(WINGBEAT_DEVICE_CPU, x);
    wingbeat_free(WINGBEAT_DEVICE_CPU, y);
    if (!made)
        return case_refuse(r->why, "it made no plan"), NULL;
    fftw_plan *p = must(malloc(sizeof *p));
    *p = (fftw_plan){made, f->execute[r->c.kind], f->destroy};
    return p;
}

static bool run(void *state, const buffers *b, case_text *why) {
    const fftw_plan *p = state;
    p->execute(p->plan, b->input, b->output);
    return (void)why, true;
}

static void destroy(void *state) {
    const fftw_plan *p = state;
    p->destroy(p->plan);
    free(state);
}

const contender fftw_library = {"fftw", "FFTW", false, open_fftw, fftw_offers, plan, run, destroy};
const contender mkl_library = {"mkl", "MKL", false, open_mkl, mkl_offers, plan, run, destroy};
