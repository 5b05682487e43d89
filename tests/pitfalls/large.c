/* usage: wingbeat_large CASE...
 *
 * Checks packed, one-dimensional, in-place c2c f32 transforms that are too large for a reference
 * in long double, such as "c2c f32 4429185024 1", on the default device.
 *
 * Each row is a tone of its own, whose transform is known: one spike. The inverse must bring the
 * tone back. So each direction has one side that is dense, and every element is compared. The host
 * holds one chunk at a time. */
#include "support/reference.h"

#include <complex.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHUNK (1 << 24)
#define RUN 1024 /* points that follow from one exact value by multiplication */

typedef struct rows {
    int64_t n, total;
    float complex *data; /* on the device */
} rows;

static float complex chunk[CHUNK];

static void must(wingbeat_status status) {
    if (status != WINGBEAT_OK)
        errx(1, "%s", wingbeat_last_error());
}

static void copy(void *to, const void *from, int64_t count) {
    must(wingbeat_copy(WINGBEAT_DEVICE_DEFAULT, to, from, (size_t)count * sizeof *chunk, NULL));
    must(wingbeat_synchronize(WINGBEAT_DEVICE_DEFAULT, NULL));
}

static int64_t frequency(const rows *r, int64_t row) {
    return rng_range(&(rng){(uint64_t)row}, 0, r->n - 1);
}

static double complex root(int64_t j, int64_t k, int64_t n) {
    return cexp(2 * M_PI * I * (double)(__extension__(__int128) j * k % n) / (double)n);
}

/* The exact values of `count` points from `first`, on one side. */
static void exact(const rows *r, bool spike, int64_t first, int64_t count, double complex *values) {
    for (int64_t i = 0; i < count;) {
        const int64_t k = frequency(r, (first + i) / r->n);
        int64_t j = (first + i) % r->n;
        const double complex step = root(1, k, r->n);
        for (double complex tone = root(j, k, r->n); i < count && j < r->n; i++, j++) {
            values[i] = spike ? j == k : tone;
            tone *= spike ? 1 : step;
        }
    }
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static void write_tones(const rows *r) {
    for (int64_t first = 0; first < r->total; first += CHUNK) {
        const int64_t count = least(CHUNK, r->total - first);
#pragma omp parallel for
        for (int64_t at = 0; at < count; at += RUN) {
            double complex values[RUN];
            exact(r, false, first + at, least(RUN, count - at), values);
            for (int64_t i = 0; i < least(RUN, count - at); i++)
                chunk[at + i] = (float complex)values[i];
        }
        copy(r->data + first, chunk, count);
    }
}

static double relative_error(const rows *r, bool spike) {
    double sum = 0;
    for (int64_t first = 0; first < r->total; first += CHUNK) {
        const int64_t count = least(CHUNK, r->total - first);
        copy(chunk, r->data + first, count);
#pragma omp parallel for reduction(+ : sum)
        for (int64_t at = 0; at < count; at += RUN) {
            double complex values[RUN];
            exact(r, spike, first + at, least(RUN, count - at), values);
            for (int64_t i = 0; i < least(RUN, count - at); i++) {
                const double complex error = chunk[at + i] - values[i];
                sum += creal(error) * creal(error) + cimag(error) * cimag(error);
            }
        }
    }
    return sqrt(sum / (double)r->total * (double)(spike ? r->n : 1));
}

static bool check(const char *text) {
    trial t;
    if (!trial_parse(text, &t) || t.kind != WINGBEAT_C2C || t.precision != WINGBEAT_F32 ||
        t.strided[INPUT] || t.strided[OUTPUT] ||
        trial_points(&t, t.batch_rank) != t.length[trial_axes(&t) - 1])
        errx(2, "not a packed c2c f32 case with one long axis: %s", text);
    t.flags = WINGBEAT_ONLY_IN_PLACE;
    rows r = {trial_points(&t, t.batch_rank), trial_points(&t, 0), NULL};
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    wingbeat_call call = {.size = sizeof call, .scale = 1 / (double)r.n};
    must(wingbeat_plan_create(&problem, &plan));
    must(wingbeat_malloc(t.device, (size_t)r.total * sizeof *chunk, &call.output));
    must(wingbeat_malloc(t.device, wingbeat_plan_work_size(plan), &call.work));
    call.input = r.data = call.output;

    write_tones(&r);
    must(wingbeat_execute(plan, &call));
    const double forward = relative_error(&r, true);
    call.scale = 1;
    call.direction = WINGBEAT_INVERSE;
    must(wingbeat_execute(plan, &call));
    const double back = relative_error(&r, false), bound = reference_bound(&t);

    const bool passed = forward <= bound && back <= 2 * bound;
    printf("%s %s: error %.3g (bound %.3g), there and back %.3g, work area %zu MiB\n",
           passed ? "passed" : "FAILED", text, forward, bound, back,
           wingbeat_plan_work_size(plan) >> 20);
    fflush(stdout);
    wingbeat_plan_destroy(plan);
    must(wingbeat_free(t.device, call.output));
    must(wingbeat_free(t.device, call.work));
    return passed;
}

int main(int argc, char **argv) {
    if (argc < 2)
        errx(2, "usage: wingbeat_large 'c2c f32 LENGTH BATCH'...");
    bool passed = true;
    for (int i = 1; i < argc; i++)
        passed &= check(argv[i]);
    return !passed;
}
