/* Recipes for the transforms from real to real: each is a real or complex transform between two
 * reorderings. A run is {to, its step, from, its step, count, factor}. At most even lengths, types
 * II and III do the same in kernels of their own.
 *
 * A sine transform of types II to IV is the cosine transform with one side reversed, and with every
 * other sign changed on the other side. */
#include "cpu/recipe.h"

#include <math.h>

#define RUNS(...) ((wb_run[WB_MAX_RUNS]){__VA_ARGS__})

typedef enum alteration { PLAIN, REVERSED, ALTERNATED } alteration;

/* Runs that are alternated step by 2 through the caller's side. */
static void add_altered(wb_recipe *recipe, wb_run *runs, int64_t n, alteration how, bool output) {
    for (wb_run *run = runs; run < runs + WB_MAX_RUNS; run++) {
        int64_t *first = output ? &run->to : &run->from;
        int64_t *step = output ? &run->to_stride : &run->from_stride;
        if (how == ALTERNATED && *first % 2)
            run->factor = -run->factor;
        if (how == REVERSED) {
            *first = n - 1 - *first;
            *step = -*step;
        }
    }
    wb_add_runs(recipe, runs);
}

/* The real parts of bins 0 to n/2 in rising order, then the imaginary parts, falling. */
static void add_half_complex(wb_recipe *recipe, int64_t n, int sign, alteration how) {
    add_altered(recipe, RUNS({0, 1, 0, 2, n / 2 + 1, 1}, {n - 1, -1, 3, 2, (n - 1) / 2, sign}), n,
                how, true);
}

static void add_from_half_complex(wb_recipe *recipe, int64_t n, int sign, alteration how) {
    add_altered(
        recipe,
        RUNS({0, 2, 0, 1, n / 2 + 1, 1}, {3, 2, n - 1, -1, n / 2, sign}, {1, 1, 0, 0, 1, 0}), n,
        how, false);
}

/* Makhoul's order: the even points rising, then the odd ones falling. */
static void add_type_2(wb_recipe *recipe, int64_t n, bool sine) {
    const wb_phases rotations = {n / 2 + 1, 4 * n, .slope = 1, .size = 2};
    if (wb_add_cosine(recipe, n, WB_ALWAYS_FORWARD, rotations, sine))
        return;
    add_altered(recipe, RUNS({0, 1, 0, 2, (n + 1) / 2, 1}, {n - 1, -1, 1, 2, n / 2, 1}), n,
                sine ? ALTERNATED : PLAIN, false);
    wb_add_from_real(recipe, n);
    wb_add_phases(recipe, rotations);
    add_half_complex(recipe, n, -1, sine ? REVERSED : PLAIN);
}

static void add_type_3(wb_recipe *recipe, int64_t n, bool sine) {
    const wb_phases rotations = {n / 2 + 1, 4 * n, .slope = -1, .size = 1};
    if (wb_add_cosine(recipe, n, WB_ALWAYS_INVERSE, rotations, sine))
        return;
    add_from_half_complex(recipe, n, -1, sine ? REVERSED : PLAIN);
    wb_add_phases(recipe, rotations);
    wb_add_to_real(recipe, n);
    add_altered(recipe, RUNS({0, 2, 0, 1, (n + 1) / 2, 1}, {1, 2, n - 1, -1, n / 2, 1}), n,
                sine ? ALTERNATED : PLAIN, true);
}

/* The angle pi (4j + 1)(4k + 1) / 4n is that of a transform of n/2 points, plus a phase in j and
 * one in k. For odd n, Makhoul's order gives pi (4j + 1)(2k + 1) / 4n, and n points. */
static void add_type_4(wb_recipe *recipe, int64_t n, bool sine) {
    const alteration in = sine ? ALTERNATED : PLAIN, out = sine ? REVERSED : PLAIN;
    const int64_t half = n / 2, points = n % 2 ? n : half;
    add_altered(
        recipe,
        n % 2 ? RUNS({0, 2, 0, 2, half + 1, 1}, {2 * n - 2, -2, 1, 2, half, -1}, {1, 2, 0, 0, n, 0})
              : RUNS({0, 2, 0, 2, half, 1}, {1, 2, n - 1, -2, half, 1}),
        n, in, false);
    wb_add_phases(recipe, (wb_phases){points, 8 * n, .slope = 4, .start = 1, .size = 1});
    wb_add_complex(recipe, points, WB_ALWAYS_FORWARD);
    wb_add_phases(recipe, (wb_phases){points, 4 * n, .slope = n % 2 ? 1 : 2, .size = 2});
    add_altered(recipe,
                n % 2 ? RUNS({0, 1, 0, 2, n, 1})
                      : RUNS({0, 2, 0, 2, half, 1}, {n - 1, -2, 1, 2, half, -1}),
                n, out, true);
}

/* The symmetric sequence is transformed whole. The known shortcut through half its length loses
 * accuracy with the square root of n. */
static void add_cosine_1(wb_recipe *recipe, int64_t n) {
    const int64_t whole = 2 * (n - 1);
    wb_add_runs(recipe, RUNS({0, 1, 0, 1, n, 1}, {whole - 1, -1, 1, 1, n - 2, 1}));
    wb_add_from_real(recipe, whole);
    wb_add_runs(recipe, RUNS({0, 1, 0, 2, n, 1}));
}

static void add_sine_1(wb_recipe *recipe, int64_t n) {
    const int64_t whole = 2 * (n + 1);
    wb_add_runs(recipe,
                RUNS({1, 1, 0, 1, n, 1}, {whole - 1, -1, 0, 1, n, -1}, {0, n + 1, 0, 0, 2, 0}));
    wb_add_from_real(recipe, whole);
    wb_add_runs(recipe, RUNS({0, 1, 3, 2, n, -1}));
}

/* Times 1 + i, bin k holds results k and n - k. */
static void add_hartley(wb_recipe *recipe, int64_t n) {
    if (n == 1) {
        wb_add_runs(recipe, RUNS({0, 1, 0, 1, 1, 1}));
        return;
    }
    wb_add_from_real(recipe, n);
    wb_add_phases(recipe, (wb_phases){n / 2 + 1, 8, .start = -1, .size = sqrt(2)});
    add_half_complex(recipe, n, 1, PLAIN);
}

void wb_add_r2r(wb_recipe *recipe, int64_t n, wingbeat_r2r kind) {
    switch (kind) {
    case WINGBEAT_DCT1: add_cosine_1(recipe, n); break;
    case WINGBEAT_DST1: add_sine_1(recipe, n); break;
    case WINGBEAT_DCT2:
    case WINGBEAT_DST2: add_type_2(recipe, n, kind == WINGBEAT_DST2); break;
    case WINGBEAT_DCT3:
    case WINGBEAT_DST3: add_type_3(recipe, n, kind == WINGBEAT_DST3); break;
    case WINGBEAT_DCT4:
    case WINGBEAT_DST4: add_type_4(recipe, n, kind == WINGBEAT_DST4); break;
    case WINGBEAT_HARTLEY: add_hartley(recipe, n); break;
    case WINGBEAT_R2HC:
        wb_add_from_real(recipe, n);
        add_half_complex(recipe, n, 1, PLAIN);
        break;
    case WINGBEAT_HC2R:
        add_from_half_complex(recipe, n, 1, PLAIN);
        wb_add_to_real(recipe, n);
        break;
    }
}
