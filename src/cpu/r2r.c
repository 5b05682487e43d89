/* Recipes for the transforms from real to real. Each takes x to X by a real or a complex transform
 * between two reorderings, as in Van Loan's Computational Frameworks for the FFT (1992), 4.4.
 * Below, w(a) = exp(-2 pi i a), h = n/2, and DFT sums with w(jk / its length).
 *
 * A sine transform of type II or IV is the cosine transform of (-1)^j x[j], in reverse order, since
 * sin(a - b) = sin a cos b where a = pi (2j + 1) / 2. Type III is the transpose of type II. */
#include "cpu/recipe.h"

#include "problem/r2r.h"

#include <math.h>

/* Where the real numbers of a run lie: at first + j stride. */
typedef struct places {
    int64_t first, stride;
} places;

static places rising(int64_t first) { return (places){first, 1}; }
static places falling(int64_t first) { return (places){first, -1}; }
static places every_other(int64_t first, int direction) {
    return (places){first, (int64_t)2 * direction};
}

/* One part of each complex point from point k on, going up or down. */
static places re(int64_t k, int direction) { return every_other(2 * k, direction); }
static places im(int64_t k, int direction) { return every_other(2 * k + 1, direction); }

enum { DOWN = -1, UP = 1 };

static wb_run copy(places to, int sign, places from, int64_t count) {
    return (wb_run){to.first, to.stride, from.first, from.stride, count, sign};
}

static wb_run zeros(places to, int64_t count) { return copy(to, 0, (places){0}, count); }

#define RUNS(...) ((wb_run[WB_MAX_RUNS]){__VA_ARGS__})

typedef enum alteration { PLAIN, REVERSED, ALTERNATED } alteration;

/* Alters x, or X if `output`. Runs that are alternated take every other number of it. */
static void add_altered(wb_recipe *recipe, wb_run *runs, int64_t n, alteration how, bool output) {
    for (wb_run *run = runs; run < runs + WB_MAX_RUNS; run++) {
        int64_t *first = output ? &run->to : &run->from;
        int64_t *stride = output ? &run->to_stride : &run->from_stride;
        if (how == ALTERNATED && *first % 2)
            run->factor = -run->factor;
        if (how == REVERSED) {
            *first = n - 1 - *first;
            *stride = -*stride;
        }
    }
    wb_add_runs(recipe, runs);
}

/* From bins V: X[k] = Re V[k] for k <= h, and X[n - k] = sign Im V[k] for the rest. */
static void add_half_complex(wb_recipe *recipe, int64_t n, int sign, alteration how) {
    add_altered(recipe,
                RUNS(copy(rising(0), 1, re(0, UP), n / 2 + 1),
                     copy(falling(n - 1), sign, im(1, UP), (n - 1) / 2)),
                n, how, true);
}

/* To bins: V[k] = x[k] + i sign x[n - k], with x[n] = 0. */
static void add_from_half_complex(wb_recipe *recipe, int64_t n, int sign, alteration how) {
    add_altered(recipe,
                RUNS(copy(re(0, UP), 1, rising(0), n / 2 + 1),
                     copy(im(1, UP), sign, falling(n - 1), n / 2), zeros(rising(1), 1)),
                n, how, false);
}

/* X[k] = 2 sum x[j] cos(2 pi (2j + 1) k / 4n). Makhoul (1980) takes v[j] = x[2j] and v[n - 1 - j] =
 * x[2j + 1]. The cosine is even, so every v[j] then has the angle 2 pi (4j + 1) k / 4n, and
 *
 *     X[k] - i X[n - k] = 2 w(k / 4n) DFT(v)[k].
 *
 * A transform of x and its mirror image would be twice as long. At most even lengths, the same is
 * done in kernels of its own. */
static void add_type_2(wb_recipe *recipe, int64_t n, bool sine) {
    const wb_phases rotations = {n / 2 + 1, 4 * n, .slope = 1, .size = 2};
    if (wb_add_cosine(recipe, n, WB_ALWAYS_FORWARD, rotations, sine))
        return;
    add_altered(recipe,
                RUNS(copy(rising(0), 1, every_other(0, UP), (n + 1) / 2),
                     copy(falling(n - 1), 1, every_other(1, UP), n / 2)),
                n, sine ? ALTERNATED : PLAIN, false);
    wb_add_from_real(recipe, n);
    wb_add_phases(recipe, rotations);
    add_half_complex(recipe, n, -1, sine ? REVERSED : PLAIN);
}

/* The same, backwards. */
static void add_type_3(wb_recipe *recipe, int64_t n, bool sine) {
    const wb_phases rotations = {n / 2 + 1, 4 * n, .slope = -1, .size = 1};
    if (wb_add_cosine(recipe, n, WB_ALWAYS_INVERSE, rotations, sine))
        return;
    add_from_half_complex(recipe, n, -1, sine ? REVERSED : PLAIN);
    wb_add_phases(recipe, rotations);
    wb_add_to_real(recipe, n);
    add_altered(recipe,
                RUNS(copy(every_other(0, UP), 1, rising(0), (n + 1) / 2),
                     copy(every_other(1, UP), 1, falling(n - 1), n / 2)),
                n, sine ? ALTERNATED : PLAIN, true);
}

/* X[k] = 2 sum x[j] cos(2 pi (2j + 1)(2k + 1) / 8n). Putting n - 1 - j for j, or likewise for k,
 * turns the cosine into a sine. So for even n, with z[j] = x[2j] + i x[n - 1 - 2j],
 *
 *     X[2k] - i X[n - 1 - 2k] = 2 sum z[j] w((4j + 1)(4k + 1) / 8n)
 *                             = 2 w(k / 2n) DFT(z[j] w((4j + 1) / 8n))[k],     of h points.
 *
 * For odd n, v is Makhoul's order with the odd numbers negated, and
 *
 *     X[k] = 2 Re sum v[j] w((4j + 1)(2k + 1) / 8n)
 *          = 2 Re w(k / 4n) DFT(v[j] w((4j + 1) / 8n))[k],                     of n points.
 *
 * The recurrence that gets type IV from type II is shorter, but its error grows with sqrt(n). */
static void add_type_4(wb_recipe *recipe, int64_t n, bool sine) {
    const alteration in = sine ? ALTERNATED : PLAIN, out = sine ? REVERSED : PLAIN;
    const int64_t h = n / 2, points = n % 2 ? n : h;
    add_altered(recipe,
                n % 2 ? RUNS(copy(re(0, UP), 1, every_other(0, UP), h + 1),
                             copy(re(n - 1, DOWN), -1, every_other(1, UP), h), zeros(im(0, UP), n))
                      : RUNS(copy(re(0, UP), 1, every_other(0, UP), h),
                             copy(im(0, UP), 1, every_other(n - 1, DOWN), h)),
                n, in, false);
    wb_add_phases(recipe, (wb_phases){points, 8 * n, .slope = 4, .start = 1, .size = 1});
    wb_add_complex(recipe, points, WB_ALWAYS_FORWARD);
    wb_add_phases(recipe, (wb_phases){points, 4 * n, .slope = n % 2 ? 1 : 2, .size = 2});
    add_altered(recipe,
                n % 2 ? RUNS(copy(rising(0), 1, re(0, UP), n))
                      : RUNS(copy(every_other(0, UP), 1, re(0, UP), h),
                             copy(every_other(n - 1, DOWN), -1, im(0, UP), h)),
                n, out, true);
}

/* With their mirror images, the cosine's X = Re DFT(x[0], ..., x[n - 1], x[n - 2], ..., x[1]), and
 * the sine's X[k] = -Im DFT(0, x[0], ..., x[n - 1], 0, -x[n - 1], ..., -x[0])[k + 1]. The known
 * shortcut through half that length also has an error that grows with sqrt(n). */
static void add_type_1(wb_recipe *recipe, int64_t n, const wb_r2r_kind *kind) {
    const int64_t whole = wb_r2r_length(kind, n);
    wb_add_runs(recipe, kind->sine ? RUNS(copy(rising(1), 1, rising(0), n),
                                          copy(falling(whole - 1), -1, rising(0), n),
                                          zeros((places){0, n + 1}, 2))
                                   : RUNS(copy(rising(0), 1, rising(0), n),
                                          copy(falling(whole - 1), 1, rising(1), n - 2)));
    wb_add_from_real(recipe, whole);
    wb_add_runs(recipe, RUNS(kind->sine ? copy(rising(0), -1, im(1, UP), n)
                                        : copy(rising(0), 1, re(0, UP), n)));
}

/* X[k] = Re V[k] - Im V[k] with V = DFT(x), so X[k] + i X[n - k] = (1 + i) V[k]. */
static void add_hartley(wb_recipe *recipe, int64_t n) {
    if (n == 1) {
        wb_add_runs(recipe, RUNS(copy(rising(0), 1, rising(0), 1)));
        return;
    }
    wb_add_from_real(recipe, n);
    wb_add_phases(recipe, (wb_phases){n / 2 + 1, 8, .start = -1, .size = sqrt(2)});
    add_half_complex(recipe, n, 1, PLAIN);
}

void wb_add_r2r(wb_recipe *recipe, int64_t n, wingbeat_r2r which) {
    const wb_r2r_kind *kind = &wb_r2r_kinds[which];
    switch (kind->family) {
    case WB_R2R_TYPE_1: add_type_1(recipe, n, kind); break;
    case WB_R2R_TYPE_2: add_type_2(recipe, n, kind->sine); break;
    case WB_R2R_TYPE_3: add_type_3(recipe, n, kind->sine); break;
    case WB_R2R_TYPE_4: add_type_4(recipe, n, kind->sine); break;
    case WB_R2R_HARTLEY: add_hartley(recipe, n); break;
    case WB_R2R_HALF_COMPLEX:
        if (kind->backward) {
            add_from_half_complex(recipe, n, 1, PLAIN);
            wb_add_to_real(recipe, n);
        } else {
            wb_add_from_real(recipe, n);
            add_half_complex(recipe, n, 1, PLAIN);
        }
        break;
    }
}
