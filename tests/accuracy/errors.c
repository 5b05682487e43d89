/* usage: wingbeat_errors LENGTH...
 *
 * Prints rows of docs/accuracy.tsv: the relative L2 error of a complex transform in Wingbeat on
 * the GPU and on the CPU, and in FFTW. All get the same input from the same harness. With no GPU,
 * its column is nan. */
#include "support/verify.h"

#include <err.h>
#include <fftw3.h>
#include <math.h>
#include <stdio.h>

/* Short transforms come in a batch of this many points, which steadies the figure. */
#define LEAST_POINTS 16384

#define USAGE "usage: wingbeat_errors LENGTH..."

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

static void print_row(const char *precision, const char *length) {
    char text[TRIAL_TEXT_BYTES];
    snprintf(text, sizeof text, "c2c %s %s 1", precision, length);
    trial t;
    if (!trial_parse(text, &t) || t.rank != 1 || t.precision > WINGBEAT_F64 || t.length[1] < 1 ||
        t.length[1] > INT32_MAX)
        errx(2, USAGE);
    t.length[0] = (LEAST_POINTS + t.length[1] - 1) / t.length[1];
    printf("%s\t%s\t%.3g\t%.3g\t%.3g\n", precision, length, wingbeat_error(t, WINGBEAT_DEVICE_CUDA),
           wingbeat_error(t, WINGBEAT_DEVICE_CPU), fftw_error(t));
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
