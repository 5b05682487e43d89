#include "support/reference.h"

#include "support/reals.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

#define TAPS 4

static void describe_axes(const trial *t, fftwl_iodim64 *axes) {
    for (int i = 0; i < trial_axes(t); i++) {
        const int64_t stride = trial_points(t, i + 1);
        axes[i] = (fftwl_iodim64){t->length[i], stride, stride};
    }
}

static void complex_transform(const trial *t, int sign, point *points) {
    fftwl_iodim64 axes[TRIAL_MAX_AXES];
    describe_axes(t, axes);
    fftwl_plan plan = fftwl_plan_guru64_dft(t->rank, axes + t->batch_rank, t->batch_rank, axes,
                                            points, points, sign, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

/* NumPy's C2R, for any input, is the real part of the inverse of the half spectrum, once each bin
 * that also stands for its mirror image is doubled. */
static void double_mirrored_bins(const trial *t, point *points) {
    const int64_t n = t->length[trial_axes(t) - 1], total = trial_points(t, 0);
    for (point *row = points; row < points + total; row += n)
        for (int64_t k = 1; 2 * k < n; k++) {
            row[k][0] *= 2;
            row[k][1] *= 2;
        }
}

static void real_transform(const trial *t, point *points) {
    static const fftwl_r2r_kind theirs[] = {
        [WINGBEAT_DCT1] = FFTW_REDFT00, [WINGBEAT_DCT2] = FFTW_REDFT10,
        [WINGBEAT_DCT3] = FFTW_REDFT01, [WINGBEAT_DCT4] = FFTW_REDFT11,
        [WINGBEAT_DST1] = FFTW_RODFT00, [WINGBEAT_DST2] = FFTW_RODFT10,
        [WINGBEAT_DST3] = FFTW_RODFT01, [WINGBEAT_DST4] = FFTW_RODFT11,
        [WINGBEAT_HARTLEY] = FFTW_DHT,  [WINGBEAT_R2HC] = FFTW_R2HC,
        [WINGBEAT_HC2R] = FFTW_HC2R,
    };
    fftwl_iodim64 axes[TRIAL_MAX_AXES];
    fftwl_r2r_kind kinds[TRIAL_MAX_AXES];
    describe_axes(t, axes);
    for (int i = 0; i < trial_axes(t); i++) {
        axes[i].is = axes[i].os *= 2;
        kinds[i] = theirs[t->r2r[i]];
    }
    fftwl_plan plan = fftwl_plan_guru64_r2r(t->rank, axes + t->batch_rank, t->batch_rank, axes,
                                            *points, *points, kinds + t->batch_rank, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

typedef struct tap {
    int64_t place;
    long double re, im;
} tap;

/* Transforms that share a spectrum get the same taps. The first outweighs the rest, so that no bin
 * is near zero, where no relative bound could hold. */
static void choose_taps(const trial *t, int64_t transform, tap taps[TAPS]) {
    rng r = {0};
    for (int i = t->batch_rank - 1; i >= 0; transform /= t->length[i--])
        r.state += (uint64_t)(transform % t->length[i] * t->spectrum_stride[i]);
    for (int i = 0; i < TAPS; i++) {
        taps[i].place = rng_range(&r, 0, trial_points(t, t->batch_rank) - 1);
        taps[i].re = (i == 0) + rng_signed(&r) / 8;
        taps[i].im = t->kind == WINGBEAT_FILTER ? rng_signed(&r) / 8 : 0;
    }
}

void reference_spectra(const trial *t, point *points) {
    const int64_t size = trial_points(t, t->batch_rank), total = trial_points(t, 0);
    memset(points, 0, (size_t)total * sizeof(point));
    for (int64_t start = 0; start < total; start += size) {
        tap taps[TAPS];
        choose_taps(t, start / size, taps);
        for (const tap *h = taps; h < taps + TAPS; h++) {
            points[start + h->place][0] += h->re;
            points[start + h->place][1] += h->im;
        }
    }
    complex_transform(t, FFTW_FORWARD, points);
}

/* The place whose indices are those of a plus sign times those of b, around each axis. */
static int64_t shifted(const trial *t, int64_t a, int sign, int64_t b) {
    int64_t place = 0, stride = 1;
    for (int i = trial_axes(t) - 1; i >= t->batch_rank; stride *= t->length[i--]) {
        const int64_t n = t->length[i];
        place += (a / stride + n + sign * (b / stride % n)) % n * stride;
    }
    return place;
}

static void filter(const trial *t, int sign, point *points) {
    const int64_t size = trial_points(t, t->batch_rank), total = trial_points(t, 0);
    point *sums = fftwl_alloc_complex((size_t)size);
    for (int64_t start = 0; start < total; start += size) {
        tap taps[TAPS];
        choose_taps(t, start / size, taps);
        memset(sums, 0, (size_t)size * sizeof(point));
        for (int64_t j = 0; j < size; j++)
            for (const tap *h = taps; h < taps + TAPS; h++) {
                const long double *x = points[start + shifted(t, j, sign, h->place)];
                sums[j][0] += size * (h->re * x[0] + sign * h->im * x[1]);
                sums[j][1] += size * (h->re * x[1] - sign * h->im * x[0]);
            }
        memcpy(points + start, sums, (size_t)size * sizeof(point));
    }
    fftwl_free(sums);
}

void reference_transform(const trial *t, bool reverse, point *points) {
    if (t->kind == WINGBEAT_C2R)
        double_mirrored_bins(t, points);
    if (t->kind == WINGBEAT_R2R)
        real_transform(t, points);
    else if (trial_is_filter(t))
        filter(t, reverse ? 1 : -1, points);
    else
        complex_transform(t, reverse ? FFTW_BACKWARD : FFTW_FORWARD, points);
}

double reference_bound(const trial *t) {
    const double points = (double)trial_points(t, t->batch_rank);
    double factor = 1;
    for (int i = t->batch_rank; i < trial_axes(t); i++) {
        const int64_t n =
            t->length[i] - (t->r2r[i] == WINGBEAT_DCT1) + (t->r2r[i] == WINGBEAT_DST1);
        if (largest_factor(n) > 13)
            factor = 2;
    }
    if (t->kind == WINGBEAT_R2R || trial_is_filter(t))
        factor *= 2;
    return factor * real_epsilon(t->precision) * sqrt(fmax(2, log2(points)));
}
