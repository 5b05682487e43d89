/* Direct sums for a few bins on each axis, in a few transforms of the batch.
 *
 * Along one axis, every kind is
 *
 *     y[k] = gain(k) sum_j weight(j) x[j] exp(sign 2 pi i (2j + a)(2k + b) / (4 period)),
 *
 * or the real part of that. It shares nothing with any FFT, and costs a few reads of the input at
 * any length. Sums run in blocks of about sqrt(n), which keeps both the tables of roots and the
 * rounding error small.
 *
 * The filter is a pure delay, so that convolution has a reference of one term. */
#include "reference.h"

#include "base/number.h"
#include "commands.h"

#include <math.h>
#include <string.h>

#define MAX_BINS 128
#define MAX_TRANSFORMS 24
/* Products to spend on a case that is small enough to leave a choice: some tens of ms. */
#define BUDGET 4e6

typedef struct wide {
    long double re, im;
} wide;

static wide times(wide a, wide b) {
    return (wide){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

#define TWO_PI 6.283185307179586476925286766559005768L

/* exp(2 pi i a b / n) */
static wide root(int64_t a, int64_t b, int64_t n) {
    const long double angle = TWO_PI * (long double)wb_mul_mod(a, b, n) / n;
    return (wide){cosl(angle), sinl(angle)};
}

static const struct formula {
    int a, b, multiple, extra; /* the period is multiple * n + extra */
    bool halve_first, halve_last;
    wide gain;
} formulas[] = {
    [0] = {0, 0, 1, 0, false, false, {1, 0}},
    [WINGBEAT_DCT1] = {0, 0, 2, -2, true, true, {2, 0}},
    [WINGBEAT_DCT2] = {1, 0, 2, 0, false, false, {2, 0}},
    [WINGBEAT_DCT3] = {0, 1, 2, 0, true, false, {2, 0}},
    [WINGBEAT_DCT4] = {1, 1, 2, 0, false, false, {2, 0}},
    [WINGBEAT_DST1] = {2, 2, 2, 2, false, false, {0, 2}},
    [WINGBEAT_DST2] = {1, 2, 2, 0, false, false, {0, 2}},
    [WINGBEAT_DST3] = {2, 1, 2, 0, false, true, {0, 2}},
    [WINGBEAT_DST4] = {1, 1, 2, 0, false, false, {0, 2}},
    [WINGBEAT_HARTLEY] = {0, 0, 1, 0, false, false, {1, 1}},
    [WINGBEAT_R2HC] = {0, 0, 1, 0, false, false, {1, 0}},
    [WINGBEAT_HC2R] = {0, 0, 1, 0, false, false, {1, 0}},
};

typedef struct axis {
    int bins, inner; /* sampled here, and on all later axes together */
    int64_t bin[MAX_BINS], block, blocks;
    wide *fine, *coarse; /* [bins][block] within a block, and [bins][blocks] at its start */
    wide *values;        /* [block][inner] */
} axis;

typedef struct sums {
    const fft_case *c;
    const array *input;
    case_side in, out;
    axis axes[WINGBEAT_MAX_RANK];
} sums;

/* `count` of 0 to n - 1, one from each equal stretch. Enough of them include both ends. */
static void choose(int64_t *chosen, int count, int64_t n, int enough) {
    for (int i = 0; i < count; i++) {
        const int64_t from = i * n / count, to = (i + 1) * n / count;
        chosen[i] = from + (int64_t)(scramble((uint64_t)(n + i)) % (uint64_t)(to - from));
    }
    if (count >= enough)
        chosen[0] = 0, chosen[count - 1] = n - 1;
}

static int clamp(double value, double least, double most) {
    return (int)fmin(fmax(value, least), most);
}

/* The last axis is summed first, so only its bins cost a read of the input each. */
static void choose_bins(sums *s, int transforms) {
    const int last = s->c->rank - 1;
    int outer = 1;
    for (int a = 0; a < last; a++) {
        s->axes[a].bins = clamp((double)s->out.shape[a], 1, pow(64.5, 1.0 / last));
        outer *= s->axes[a].bins;
    }
    const double affordable = BUDGET / transforms / (double)case_points(s->c);
    const int wanted = clamp(fmin(affordable, 512.0 / outer), outer < 8 ? 8 : 2, MAX_BINS);
    s->axes[last].bins = clamp((double)s->out.shape[last], 1, wanted);
    for (int a = last, inner = 1; a >= 0; inner *= s->axes[a--].bins) {
        s->axes[a].inner = inner;
        choose(s->axes[a].bin, s->axes[a].bins, s->out.shape[a], 16);
    }
}

static void tabulate(sums *s, int a, int sign) {
    axis *x = &s->axes[a];
    const struct formula *f = &formulas[s->c->r2r];
    const int64_t n = s->c->shape[a], turn = 4 * (f->multiple * n + f->extra);
    x->block = (int64_t)fmin(ceil(2 * sqrt((double)n)), (double)s->in.shape[a]);
    x->blocks = (s->in.shape[a] + x->block - 1) / x->block;
    x->fine = must(calloc((size_t)(x->bins * x->block), sizeof(wide)));
    x->coarse = must(calloc((size_t)(x->bins * x->blocks), sizeof(wide)));
    x->values = must(calloc((size_t)(x->inner * x->block), sizeof(wide)));
    for (int k = 0; k < x->bins; k++) {
        const int64_t frequency = sign * (2 * x->bin[k] + f->b);
        const wide gain = s->c->r2r == WINGBEAT_R2HC && 2 * x->bin[k] > n ? (wide){0, 1} : f->gain;
        for (int64_t j = 0; j < x->block; j++)
            x->fine[k * x->block + j] = root(2 * j, frequency, turn);
        for (int64_t q = 0; q < x->blocks; q++)
            x->coarse[k * x->blocks + q] =
                times(gain, root(2 * q * x->block + f->a, frequency, turn));
    }
}

static wide weight(const fft_case *c, int a, int64_t j) {
    const int64_t n = c->shape[a];
    const bool half_spectrum =
        c->r2r == WINGBEAT_HC2R || (c->kind == WINGBEAT_C2R && a == c->rank - 1);
    if (half_spectrum && j > 0 && 2 * j != n)
        return 2 * j < n ? (wide){2, 0} : (wide){0, 2};
    const struct formula *f = &formulas[c->r2r];
    return (wide){(f->halve_first && j == 0) || (f->halve_last && j == n - 1) ? 0.5 : 1, 0};
}

static wide element(const sums *s, int64_t offset) {
    const int64_t i = offset * s->in.parts;
    const int digits = digits_of(s->c->precision);
    return (wide){array_counts(s->input, i) ? noise(i, digits) : 0,
                  s->in.parts == 2 && array_counts(s->input, i + 1) ? noise(i + 1, digits) : 0};
}

static wide dot(const wide *roots, const wide *values, int64_t stride, int64_t count) {
    long double re = 0, im = 0;
    for (int64_t j = 0; j < count; j++, values += stride) {
        re += roots[j].re * values->re - roots[j].im * values->im;
        im += roots[j].re * values->im + roots[j].im * values->re;
    }
    return (wide){re, im};
}

/* Transforms axes a and later of the data at `offset`, into result[bins][inner]. */
static void transform(const sums *s, int a, int64_t offset, wide *result) {
    const axis *x = &s->axes[a];
    const bool weighted = s->c->kind == WINGBEAT_R2R || s->c->kind == WINGBEAT_C2R;
    memset(result, 0, (size_t)x->bins * (size_t)x->inner * sizeof *result);
    for (int64_t q = 0, j = 0; q < x->blocks; q++) {
        int64_t count = 0;
        for (; count < x->block && j < s->in.shape[a]; count++, j++) {
            wide *value = x->values + count * x->inner;
            if (a == s->c->rank - 1)
                *value = element(s, offset + j * s->in.strides[a]);
            else
                transform(s, a + 1, offset + j * s->in.strides[a], value);
            for (int i = 0; weighted && i < x->inner; i++)
                value[i] = times(value[i], weight(s->c, a, j));
        }
        for (int k = 0; k < x->bins; k++)
            for (int i = 0; i < x->inner; i++) {
                const wide term =
                    times(x->coarse[k * x->blocks + q],
                          dot(x->fine + k * x->block, x->values + i, x->inner, count));
                result[k * x->inner + i].re += term.re;
                result[k * x->inner + i].im += s->c->kind == WINGBEAT_R2R ? 0 : term.im;
            }
    }
}

/* The filter moves its input along each axis by this much, times the number of points. */
static int64_t delay(const fft_case *c, int a) { return c->shape[a] * 5 / 13 | 1; }

void reference_spectrum(const fft_case *c, const array *spectrum) {
    const case_side side = case_spectrum(c);
    const int64_t points = case_points(c);
    for (int64_t i = 0; i < side.numbers / 2; i++) {
        int64_t phase = 0;
        for (int a = 0; a < c->rank; a++)
            phase += wb_mul_mod(i / side.strides[a] % side.shape[a], delay(c, a), c->shape[a]) *
                     (points / c->shape[a]);
        const wide value = root(-1, phase % points, points);
        array_set(spectrum, 2 * i, (double)value.re);
        array_set(spectrum, 2 * i + 1, (double)value.im);
    }
}

static void sample_transform(const sums *s, int64_t t, wide *result, reference *r) {
    const fft_case *c = s->c;
    if (!case_is_filter(c))
        transform(s, 0, t * s->in.distance, result);
    for (int i = 0; i < s->axes[0].bins * s->axes[0].inner; i++) {
        int64_t to = t * s->out.distance, from = t * s->in.distance;
        for (int a = 0; a < c->rank; a++) {
            const int64_t k = s->axes[a].bin[i / s->axes[a].inner % s->axes[a].bins];
            to += k * s->out.strides[a];
            from += (k + c->shape[a] - delay(c, a)) % c->shape[a] * s->in.strides[a];
        }
        if (case_is_filter(c))
            result[i] = times(element(s, from), (wide){(long double)case_points(c), 0});
        for (int part = 0; part < s->out.parts; part++) {
            r->places[r->count] = to * s->out.parts + part;
            r->values[r->count++] = part ? result[i].im : result[i].re;
        }
    }
}

reference reference_make(const fft_case *c, const array *input, bool inverse) {
    sums s = {.c = c, .input = input, .in = case_input(c), .out = case_output(c)};
    const int transforms =
        clamp((double)c->batch, 1, clamp(BUDGET / 32 / (double)case_points(c), 2, MAX_TRANSFORMS));
    int64_t chosen[MAX_TRANSFORMS];
    choose(chosen, transforms, c->batch, 2);
    choose_bins(&s, transforms);
    for (int a = 0; a < c->rank; a++)
        tabulate(&s, a, c->kind == WINGBEAT_C2R || (c->kind == WINGBEAT_C2C && inverse) ? 1 : -1);

    const size_t bins = (size_t)s.axes[0].bins * (size_t)s.axes[0].inner;
    const size_t count = bins * (size_t)transforms * (size_t)s.out.parts;
    reference r = {.places = must(calloc(count, sizeof *r.places)),
                   .values = must(calloc(count, sizeof *r.values))};
    wide *result = must(calloc(bins, sizeof *result));
    for (int t = 0; t < transforms; t++)
        sample_transform(&s, chosen[t], result, &r);
    free(result);
    for (int a = 0; a < c->rank; a++)
        free(s.axes[a].fine), free(s.axes[a].coarse), free(s.axes[a].values);
    return r;
}

void reference_free(reference *r) {
    free(r->places);
    free(r->values);
}

double reference_error(const reference *r, const double *found) {
    long double error = 0, size = 0;
    for (int i = 0; i < r->count; i++) {
        error += (found[i] - r->values[i]) * (found[i] - r->values[i]);
        size += r->values[i] * r->values[i];
    }
    return error == 0 ? 0 : (double)sqrtl(error / size);
}

/* Twice the library's bound for lengths with large primes, since a sample may be unlucky. */
double reference_tolerance(const fft_case *c) {
    const double epsilon = ldexp(2, -digits_of(c->precision));
    return 4 * epsilon * sqrt(fmax(2, log2((double)case_points(c))));
}
