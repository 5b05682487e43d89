/* Takes the place of cuFFT or hipFFT beside a stand-in driver, where the real one cannot run.
 * It copies the data to the host and back, and lets FFTW do what the arguments mean in cuFFT. */
#include <fftw3.h>
#include <stdbool.h>
#include <stdlib.h>
#include <wingbeat.h>

#ifdef AS_HIPFFT
typedef intptr_t handle_type;
#define NAME(name) hipfft##name
#define DEVICE WINGBEAT_DEVICE_HIP
#else
typedef int handle_type;
#define NAME(name) cufft##name
#define DEVICE WINGBEAT_DEVICE_CUDA
#endif

typedef struct side {
    int embed[3], stride, distance, type;
} side;

static struct plan {
    int rank, n[3], batch;
    bool packed;
    side in, out;
} plans[256];
static _Atomic int count;

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)

int NAME(Create)(handle_type *handle) { return (*handle = count++) >= 256; }
int NAME(Destroy)(handle_type handle) { return handle >= count; }
int NAME(SetAutoAllocation)(handle_type handle, int automatic) {
    return handle >= count || automatic;
}
int NAME(SetWorkArea)(handle_type handle, void *work) { return handle >= count || !work; }

int NAME(XtMakePlanMany)(handle_type handle, int rank, long long *n, long long *inembed,
                         long long istride, long long idist, int itype, long long *onembed,
                         long long ostride, long long odist, int otype, long long batch,
                         size_t *work, int type) {
    struct plan *p = &plans[handle];
    *p = (struct plan){rank,
                       {0},
                       (int)batch,
                       !inembed,
                       {{0}, (int)istride, (int)idist, itype},
                       {{0}, (int)ostride, (int)odist, otype}};
    for (int a = 0; a < rank; a++) {
        p->n[a] = (int)n[a];
        if (inembed)
            p->in.embed[a] = (int)inembed[a], p->out.embed[a] = (int)onembed[a];
    }
    *work = 100;
    return type == 4 || type == 5 ? 0 : 16;
}

static bool is_complex(const side *s) { return s->type >= 4; }

/* Fills in the default layout, and returns how many real numbers the side spans. */
static size_t span(const struct plan *p, side *s, bool in_place) {
    const bool real = !is_complex(&p->in) || !is_complex(&p->out);
    const int last = p->rank - 1, half = p->n[last] / 2 + 1;
    int elements = 1;
    for (int a = 0; a < p->rank; a++) {
        if (p->packed && a == last && real)
            s->embed[a] = is_complex(s) ? half : in_place ? 2 * half : p->n[a];
        else if (p->packed)
            s->embed[a] = p->n[a];
        elements *= s->embed[a];
    }
    if (p->packed)
        s->stride = 1, s->distance = elements;
    return (size_t)elements * (size_t)p->batch * (is_complex(s) ? 2 : 1);
}

int NAME(XtExec)(handle_type handle, void *input, void *output, int direction) {
    struct plan *p = &plans[handle];
    side *i = &p->in, *o = &p->out;
    const size_t in = span(p, i, input == output), out = span(p, o, input == output);
    const size_t size = i->type % 2 ? sizeof(double) : sizeof(float);
    double *x = calloc(in, sizeof *x), *y = calloc(out, sizeof *y);
    void *raw = calloc(in + out, size);
    wingbeat_copy(DEVICE, raw, input, in * size, NULL);
    wingbeat_synchronize(DEVICE, NULL);
    for (size_t k = 0; k < in; k++)
        x[k] = size == sizeof(double) ? ((double *)raw)[k] : ((float *)raw)[k];
#define LAYOUT                                                                                     \
    p->rank, p->n, p->batch, (void *)x, i->embed, i->stride, i->distance, (void *)y, o->embed,     \
        o->stride, o->distance
    fftw_plan plan = !is_complex(i)   ? fftw_plan_many_dft_r2c(LAYOUT, FFTW_ESTIMATE)
                     : !is_complex(o) ? fftw_plan_many_dft_c2r(LAYOUT, FFTW_ESTIMATE)
                                      : fftw_plan_many_dft(LAYOUT, direction, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    for (size_t k = 0; k < out; k++)
        if (size == sizeof(double))
            ((double *)raw)[k] = y[k];
        else
            ((float *)raw)[k] = (float)y[k];
    wingbeat_copy(DEVICE, output, raw, out * size, NULL);
    const wingbeat_status status = wingbeat_synchronize(DEVICE, NULL);
    free(x), free(y), free(raw);
    return status != WINGBEAT_OK;
}
