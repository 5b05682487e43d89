/* usage: wingbeat_errors LENGTH...
 *
 * Prints rows of docs/accuracy.tsv: the relative L2 error of a complex transform in Wingbeat on
 * the GPU and on the CPU, in cuFFT and in FFTW. All get the same input from the same harness. A
 * library or device that the machine lacks gets nan. */
#include "support/verify.h"

#include <dlfcn.h>
#include <err.h>
#include <fftw3.h>
#include <math.h>
#include <stdio.h>

/* Short transforms come in a batch of this many points, which steadies the figure. */
#define LEAST_POINTS 16384

#define USAGE "usage: wingbeat_errors LENGTH..."
#define BIND(pointer, library, name) ((*(void **)&(pointer) = dlsym(library, name)) != NULL)

/* A peer's error may pass our bound, and still counts. */
static double error_of(verdict v) { return v.status == WINGBEAT_OK && v.error > 0 ? v.error : NAN; }

static double wingbeat_error(trial t, wingbeat_device device) {
    t.device = device;
    return error_of(verify(&t));
}

static wingbeat_status run_fftw(const void *subject, const wingbeat_call *call) {
    const trial *t = subject;
    const int batch = (int)t->length[0], n = (int)t->length[1];
    void *in = (void *)call->input, *out = call->output;
    if (t->precision == WINGBEAT_F32) {
        fftwf_plan plan = fftwf_plan_many_dft(1, &n, batch, in, NULL, 1, n, out, NULL, 1, n,
                                              call->direction, FFTW_ESTIMATE);
        fftwf_execute(plan);
        fftwf_destroy_plan(plan);
    } else {
        fftw_plan plan = fftw_plan_many_dft(1, &n, batch, in, NULL, 1, n, out, NULL, 1, n,
                                            call->direction, FFTW_ESTIMATE);
        fftw_execute(plan);
        fftw_destroy_plan(plan);
    }
    return WINGBEAT_OK;
}

static double fftw_error(trial t) {
    t.device = WINGBEAT_DEVICE_CPU;
    return error_of(verify_with(&t, run_fftw, &t, 0));
}

typedef struct cufft {
    int (*plan)(int *handle, int n, int type, int batch);
    int (*execute)(int handle, const void *input, void *output, int direction);
    int handle;
} cufft;

static wingbeat_status run_cufft(const void *subject, const wingbeat_call *call) {
    const cufft *c = subject;
    const int result = c->execute(c->handle, call->input, call->output, call->direction);
    if (result != 0)
        warnx("cuFFT's execution returned %d", result);
    return result == 0 ? WINGBEAT_OK : WINGBEAT_ERROR_DRIVER;
}

/* Wingbeat's calls leave no context current, and cuFFT executes only in one that is. */
static bool enter_primary_context(void) {
    int (*initialize)(unsigned flags), (*retain)(void **context, int device), (*set)(void *context);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    return driver && BIND(initialize, driver, "cuInit") &&
           BIND(retain, driver, "cuDevicePrimaryCtxRetain") &&
           BIND(set, driver, "cuCtxSetCurrent") && initialize(0) == 0 && retain(&context, 0) == 0 &&
           set(context) == 0;
}

static double cufft_error(trial t) {
    enum { CUFFT_C2C = 0x29, CUFFT_Z2Z = 0x69 };
    if (!enter_primary_context())
        return NAN;
    void *library = dlopen("libcufft.so.12", RTLD_NOW);
    if (!library)
        library = dlopen("/usr/local/cuda/lib64/libcufft.so", RTLD_NOW);
    const bool wide = t.precision == WINGBEAT_F64;
    cufft c;
    if (!library || dlsym(library, "wingbeat_version") || !BIND(c.plan, library, "cufftPlan1d") ||
        !BIND(c.execute, library, wide ? "cufftExecZ2Z" : "cufftExecC2C")) {
        warnx("NVIDIA's libcufft is not on the library path");
        return NAN;
    }
    const int result =
        c.plan(&c.handle, (int)t.length[1], wide ? CUFFT_Z2Z : CUFFT_C2C, (int)t.length[0]);
    if (result != 0) {
        warnx("cufftPlan1d returned %d", result);
        return NAN;
    }
    t.device = WINGBEAT_DEVICE_CUDA;
    return error_of(verify_with(&t, run_cufft, &c, 0));
}

static void print_row(const char *precision, const char *length) {
    char text[TRIAL_TEXT_BYTES];
    snprintf(text, sizeof text, "c2c %s %s 1", precision, length);
    trial t;
    if (!trial_parse(text, &t) || t.rank != 1 || t.precision > WINGBEAT_F64 || t.length[1] < 1 ||
        t.length[1] > INT32_MAX)
        errx(2, USAGE);
    t.length[0] = (LEAST_POINTS + t.length[1] - 1) / t.length[1];
    printf("%s\t%s\t%.3g\t%.3g\t%.3g\t%.3g\n", precision, length,
           wingbeat_error(t, WINGBEAT_DEVICE_CUDA), wingbeat_error(t, WINGBEAT_DEVICE_CPU),
           cufft_error(t), fftw_error(t));
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc < 2)
        errx(2, USAGE);
    for (int i = 1; i < argc; i++) {
        print_row("f32", argv[i]);
        print_row("f64", argv[i]);
    }
    return 0;
}
