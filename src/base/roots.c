/* An angle is folded into the first octant in integers, where folding loses nothing. There it is a
 * tabulated angle plus a small one, whose series are short (Tang 1991). */
#include "base/roots.h"

#include "os/os.h"

#include <stdlib.h>

#define STEPS 128 /* in an octant */
/* With at least so many coarse roots, d is under 1/10. */
#define FEWEST_COARSE 64

static const wb_dd step = {0x1.921fb54442d18p-8, 0x1.1a62633145c07p-62}; /* pi / 4 / STEPS */

/* exp(i j step) */
static wb_dd_complex octant[STEPS + 1] = {
    {{1, 0}, {0, 0}},
    {{0x1.fffd8858e8a92p-1, 0x1.359c71883bcf7p-55}, {0x1.921f0fe670071p-8, 0x1.ab967fe6b7a9bp-64}},
};
static wb_once octant_once;

static void fill_octant(void) {
    for (int j = 2; j <= STEPS; j++)
        octant[j] = wb_dd_complex_mul(octant[j / 2], octant[j - j / 2]);
    octant[STEPS].im = octant[STEPS].re;
}

/* cos x - 1 and sin x - x, to a double's precision for |x| <= 1/10. */
static inline wb_point series_rest(double x) {
    const double z = x * x, y = z * z;
    const double cosine =
        -1. / 2 + z * (1. / 24) + y * (-1. / 720 + z * (1. / 40320) - y * (1. / 3628800));
    const double sine =
        -1. / 6 + z * (1. / 120) + y * (-1. / 5040 + z * (1. / 362880) - y * (1. / 39916800));
    return (wb_point){z * cosine, x * z * sine};
}

/* exp(i x) - 1, likewise. */
static wb_point less_one(wb_dd x) {
    const wb_point rest = series_rest(x.high);
    return (wb_point){rest.re, x.high + (x.low + rest.im)};
}

/* a cos x + b sin x, for |x| <= step / 2. Only b x is too large for one double. */
static inline wb_dd turn(wb_dd a, wb_dd b, wb_dd x) {
    const wb_point rest = series_rest(x.high);
    a.low += a.high * rest.re + b.high * rest.im;
    return wb_dd_add(a, wb_dd_mul(b, x));
}

/* Angles are counted in units of 2 pi / 8n. */
typedef struct units {
    int64_t n;
    double steps_per_unit;
    wb_dd radians; /* of 1 / STEPS units */
} units;

static units units_of(int64_t n) {
    wb_call_once(&octant_once, fill_octant);
    return (units){n, STEPS / (double)n, wb_dd_divide(step, wb_dd_of((double)n))};
}

/* exp(i angle), for 0 <= angle <= n. */
static inline wb_dd_complex in_octant(int64_t angle, const units *u) {
    const int64_t j = (int64_t)((double)angle * u->steps_per_unit + 0.5);
    const int64_t rest = STEPS * angle - j * u->n;
    const wb_dd_complex near = octant[j];
    if (rest == 0)
        return near;
    const wb_dd x = wb_dd_mul(u->radians, wb_dd_of((double)rest));
    return (wb_dd_complex){turn(near.re, wb_dd_negate(near.im), x), turn(near.im, near.re, x)};
}

/* For 0 <= k < n. */
static wb_dd_complex root(int64_t k, const units *u) {
    const int64_t n = u->n;
    int64_t angle = 8 * k;
    const bool below = angle > 4 * n;
    angle = below ? 8 * n - angle : angle;
    const bool left = angle > 2 * n;
    angle = left ? 4 * n - angle : angle;
    const bool steep = angle > n;
    angle = steep ? 2 * n - angle : angle;

    const wb_dd_complex w = in_octant(angle, u);
    const wb_dd x = steep ? w.im : w.re, y = steep ? w.re : w.im;
    return (wb_dd_complex){left ? wb_dd_negate(x) : x, below ? y : wb_dd_negate(y)};
}

wb_dd_complex wb_root_of_unity(int64_t k, int64_t n) {
    const units u = units_of(n);
    k %= n;
    return root(k < 0 ? k + n : k, &u);
}

bool wb_circle_init(wb_circle *circle, int64_t n) {
    const units u = units_of(n);
    int shift = 0;
    while ((int64_t)1 << 2 * shift < n && n >> (shift + 1) >= FEWEST_COARSE)
        shift++;
    const int64_t fine = (int64_t)1 << shift, coarse = ((n - 1) >> shift) + 1;
    *circle = (wb_circle){shift, .fine = wb_reallocate(NULL, fine + 2 * coarse, sizeof(wb_point))};
    if (!circle->fine)
        return false;
    wb_point *c = circle->coarse = circle->fine + fine;
    for (int64_t k = 0; k < fine; k++)
        circle->fine[k] = less_one(wb_dd_mul(u.radians, wb_dd_of((double)(-8 * STEPS * k))));
    /* Where the coarse roots divide the circle evenly, the second half mirrors the first. */
    const int64_t computed = coarse << shift == n ? coarse / 2 + 1 : coarse;
    for (int64_t k = 0; k < computed; k++) {
        const wb_dd_complex w = root(k << shift, &u);
        c[2 * k] = (wb_point){w.re.high, w.im.high};
        c[2 * k + 1] = (wb_point){w.re.low, w.im.low};
    }
    for (int64_t k = computed; k < coarse; k++)
        for (int part = 0; part < 2; part++) {
            const wb_point mirror = c[2 * (coarse - k) + part];
            c[2 * k + part] = (wb_point){mirror.re, -mirror.im};
        }
    return true;
}

void wb_circle_free(wb_circle *circle) { free(circle->fine); }
