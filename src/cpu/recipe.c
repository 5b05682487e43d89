/* Recipes for complex and real transforms, and what their actions cost. These are the algorithms:
 *
 *     Cooley-Tukey   prime factors up to WB_CPU_MAX_PRIME   columns.c, row.c
 *     Bluestein      any length                             add_bluestein
 *     the fold       real, of even length                   kernels/maps.h
 *     odd columns    real, of odd length, not prime         odd.c
 *     a butterfly    real, up to 16 points                  real.c
 *     a matrix       real, up to 32 points                  matrix.c
 *
 * Another for complex lines, such as Rader's, would be one more choice in wb_add_complex. */
#include "cpu/recipe.h"

#include "base/arith.h"
#include "base/ladder.h"
#include "cpu/matrix.h"
#include "cpu/odd.h"
#include "cpu/real.h"
#include "cpu/row.h"

#include <math.h>
#include <string.h>

#define ACTION_COST 40 /* to start one */

/* Bluestein's convolution has about twice the error, so it must be clearly faster to be chosen. */
#define BLUESTEIN_HANDICAP 1.3

static void start(wb_cpu_builder *builder, wb_recipe *recipe, bool single, int64_t group) {
    recipe->builder = builder;
    recipe->single = single;
    recipe->group = single ? group : 1;
    recipe->points = recipe->count = 0;
    recipe->cost = 0;
}

static double sweep_cost(const wb_recipe *recipe, int64_t points, double each) {
    return each * (double)points / (recipe->single ? recipe->builder->kernels->lanes : 1);
}

static double dft_cost(const wb_recipe *recipe, int64_t n) {
    return recipe->single ? wb_row_cost(recipe->builder, n, recipe->group)
                          : (double)n * wb_columns_cost(recipe->builder, n);
}

static wb_action *add(wb_recipe *recipe, wb_action_kind kind, int64_t n, double cost) {
    wb_action *action = &recipe->actions[recipe->count++];
    action->kind = kind;
    action->n = n;
    action->mode[false] = action->mode[true] = 0;
    recipe->points = wb_max(recipe->points, n + (kind == WB_ACTION_FOLD));
    recipe->cost +=
        cost + (kind == WB_ACTION_DFT ? ACTION_COST / (double)recipe->group : ACTION_COST);
    return action;
}

static void set_mode(wb_action *action, wb_sense sense, int forward, int inverse) {
    action->mode[false] = sense == WB_ALWAYS_INVERSE ? inverse : forward;
    action->mode[true] = sense == WB_ALWAYS_FORWARD ? forward : inverse;
}

static wb_action *add_product(wb_recipe *recipe, wb_action_kind kind, int64_t n, wb_phases phases) {
    wb_action *action = add(recipe, kind, n, sweep_cost(recipe, n, 7));
    action->phases = phases;
    return action;
}

void wb_add_phases(wb_recipe *recipe, wb_phases phases) {
    add_product(recipe, WB_ACTION_MULTIPLY, phases.count, phases);
}

void wb_add_runs(wb_recipe *recipe, const wb_run runs[WB_MAX_RUNS]) {
    int64_t reals = 0, moved = 0;
    for (const wb_run *run = runs; run < runs + WB_MAX_RUNS; run++)
        if (run->count > 0) {
            reals = wb_max(reals, wb_max(run->to, run->to + (run->count - 1) * run->to_stride) + 1);
            moved += run->count;
        }
    const bool in_vectors = moved >= (int64_t)4 * recipe->builder->kernels->lanes;
    const double cost =
        in_vectors || !recipe->single ? sweep_cost(recipe, moved, 5) : 2.5 * (double)moved;
    wb_run *own = add(recipe, WB_ACTION_REORDER, (reals + 1) / 2, cost)->runs;
    memcpy(own, runs, WB_MAX_RUNS * sizeof *runs);
    /* Side by side, the last point of an odd line has a spare half, which is computed too. No
     * reordering of an odd line needs all its runs. */
    if (reals % 2 && !recipe->single)
        own[WB_MAX_RUNS - 1] = (wb_run){.to = reals, .to_stride = 1, .count = 1};
}

static void add_zeros(wb_recipe *recipe, int64_t first, int64_t count) {
    wb_action *action =
        add(recipe, WB_ACTION_CLEAR, (first + count + 1) / 2, sweep_cost(recipe, count, 1));
    memset(action->runs, 0, sizeof action->runs);
    action->runs[0] = (wb_run){.to = first, .to_stride = 1, .count = count};
}

static void add_dft(wb_recipe *recipe, int64_t n, wb_sense sense) {
    set_mode(add(recipe, WB_ACTION_DFT, n, dft_cost(recipe, n)), sense, false, true);
}

static double convolution_cost(const wb_recipe *recipe, int64_t padded) {
    return 2 * dft_cost(recipe, padded) + sweep_cost(recipe, padded, 15);
}

/* The length of Bluestein's convolution. The chirp is even, so its two ends can share a point. */
static wb_cpu_choice search_padding(wb_cpu_builder *builder, int64_t n, bool single) {
    wb_recipe recipe;
    start(builder, &recipe, single, 1);
    const int64_t lanes = single ? builder->kernels->lanes : 1;
    const int64_t least = wb_max(2 * n - 2, wb_max(lanes * lanes, 4));
    wb_cpu_choice best = {WB_NEVER, least};
    for (int rung = 0; rung < WB_RUNGS; rung++) {
        const int64_t padded = wb_rung_length(rung, least);
        if (2 * padded <= 3 * least)
            wb_consider(&best, convolution_cost(&recipe, padded), padded);
    }
    return best;
}

static wb_cpu_choice pad_row(wb_cpu_builder *builder, int64_t n) {
    return search_padding(builder, n, true);
}

static wb_cpu_choice pad_columns(wb_cpu_builder *builder, int64_t n) {
    return search_padding(builder, n, false);
}

static wb_cpu_choice choose_padding(const wb_recipe *recipe, int64_t n) {
    const wb_cpu_choice choice =
        recipe->single ? wb_ask(recipe->builder, WB_ASK_ROW_PADDING, n, pad_row)
                       : wb_ask(recipe->builder, WB_ASK_COLUMNS_PADDING, n, pad_columns);
    return (wb_cpu_choice){convolution_cost(recipe, choice.factor), choice.factor};
}

/* Bluestein (1968). With c[j] = exp(-pi i j^2 / n), X = c times the convolution of c x with the
 * conjugate of c. Both transforms are forward, so that they share their twiddles; conjugates do the
 * rest. */
static void add_bluestein(wb_recipe *recipe, int64_t n, int64_t padded, wb_sense sense) {
    const wb_phases chirp = {.count = n, .modulus = 2 * n, .square = 1, .size = 1};
    set_mode(add_product(recipe, WB_ACTION_MULTIPLY, n, chirp), sense, 0, WB_CONJUGATE_BEFORE);
    add_zeros(recipe, 2 * n, 2 * (padded - n));
    add_dft(recipe, padded, WB_ALWAYS_FORWARD);
    set_mode(add_product(recipe, WB_ACTION_CONVOLVE, padded, chirp), sense, WB_CONJUGATE_AFTER,
             WB_CONJUGATE_AFTER);
    add_dft(recipe, padded, WB_ALWAYS_FORWARD);
    set_mode(add_product(recipe, WB_ACTION_MULTIPLY, n, chirp), sense, WB_CONJUGATE_BEFORE,
             WB_CONJUGATE_BEFORE | WB_CONJUGATE_AFTER);
}

void wb_add_complex(wb_recipe *recipe, int64_t n, wb_sense sense) {
    if (n == 1)
        return;
    const int64_t prime = wb_largest_factor(n);
    if (prime > 13) {
        const double direct = prime <= WB_CPU_MAX_PRIME ? dft_cost(recipe, n) : WB_NEVER;
        const wb_cpu_choice padding = choose_padding(recipe, n);
        if (BLUESTEIN_HANDICAP * (padding.cost + 5 * ACTION_COST) < direct) {
            add_bluestein(recipe, n, padding.factor, sense);
            recipe->cost += (BLUESTEIN_HANDICAP - 1) * padding.cost;
            return;
        }
    }
    add_dft(recipe, n, sense);
}

/* Bin k needs -i exp(-2 pi i k / n) / 2, or twice its conjugate for the inverse. */
static wb_phases fold_phases(int64_t n, wb_sense sense) {
    const int64_t sign = sense == WB_ALWAYS_INVERSE ? -1 : 1;
    return (wb_phases){n / 4, 4 * n, 0, 4 * sign, (n + 4) * sign, sign < 0 ? 1 : 0.5};
}

static void add_fold(wb_recipe *recipe, int64_t n, wb_sense sense) {
    const bool fits = !recipe->single || n / 4 >= recipe->builder->kernels->lanes;
    wb_action *action =
        add(recipe, WB_ACTION_FOLD, n / 2,
            fits ? sweep_cost(recipe, n / 2, 7) + (recipe->single ? 20 : 0) : WB_NEVER);
    action->phases = fold_phases(n, sense);
    set_mode(action, sense, false, true);
}

/* Two lines never share a transform: a NaN in one would spoil the other, and a large one would
 * drown a small one. So an odd length that cannot be split pays for a complex transform. */
static bool add_odd(wb_recipe *recipe, int64_t n, wb_sense sense) {
    const double cost = recipe->single ? wb_odd_cost(recipe->builder, n) : WB_NEVER;
    if (cost >= WB_NEVER)
        return false;
    wb_recipe complex;
    start(recipe->builder, &complex, true, recipe->group);
    wb_add_complex(&complex, n, sense);
    if (cost > complex.cost + sweep_cost(recipe, n, 10))
        return false;
    set_mode(add(recipe, WB_ACTION_ODD, n / 2 + 1, cost), sense, false, true);
    return true;
}

void wb_add_from_real(wb_recipe *recipe, int64_t n) {
    if (n % 2 == 0) {
        wb_add_complex(recipe, n / 2, WB_ALWAYS_FORWARD);
        add_fold(recipe, n, WB_ALWAYS_FORWARD);
        return;
    }
    if (add_odd(recipe, n, WB_ALWAYS_FORWARD))
        return;
    wb_add_runs(recipe, (wb_run[WB_MAX_RUNS]){{0, 2, 0, 1, n, 1}, {1, 2, 0, 0, n, 0}});
    wb_add_complex(recipe, n, WB_ALWAYS_FORWARD);
    add_zeros(recipe, 1, 1);
}

void wb_add_to_real(wb_recipe *recipe, int64_t n) {
    if (n % 2 == 0) {
        add_fold(recipe, n, WB_ALWAYS_INVERSE);
        wb_add_complex(recipe, n / 2, WB_ALWAYS_INVERSE);
        return;
    }
    if (add_odd(recipe, n, WB_ALWAYS_INVERSE))
        return;
    wb_add_runs(recipe, (wb_run[WB_MAX_RUNS]){{2, 1, 2, 1, n - 1, 1},
                                              {0, 1, 0, 1, 1, 1},
                                              {2 * n - 2, -2, 2, 2, n / 2, 1},
                                              {2 * n - 1, -2, 3, 2, n / 2, -1}});
    add_zeros(recipe, 1, 1);
    wb_add_complex(recipe, n, WB_ALWAYS_INVERSE);
    wb_add_runs(recipe, (wb_run[WB_MAX_RUNS]){{0, 1, 0, 2, n, 1}});
}

static void add_cosine_sweep(wb_recipe *recipe, wb_action_kind kind, int64_t n, wb_sense sense,
                             wb_phases rotations, bool sine) {
    const double cost = sweep_cost(recipe, n / 2, kind == WB_ACTION_COSINE_FOLD ? 18 : 8);
    wb_action *action = add(recipe, kind, n / 2, cost);
    action->folds = fold_phases(n, sense);
    action->rotations = rotations;
    action->sine = sine;
    set_mode(action, sense, false, true);
}

bool wb_add_cosine(wb_recipe *recipe, int64_t n, wb_sense sense, wb_phases rotations, bool sine) {
    static const wb_action_kind sweeps[] = {WB_ACTION_COSINE_ORDER, WB_ACTION_COSINE_FOLD};
    const bool inverse = sense == WB_ALWAYS_INVERSE;
    const int64_t pairs = n / 4, two_vectors = (int64_t)2 * recipe->builder->kernels->lanes;
    if (n % 2 != 0 || (recipe->single && pairs < two_vectors))
        return false;
    add_cosine_sweep(recipe, sweeps[inverse], n, sense, rotations, sine);
    wb_add_complex(recipe, n / 2, sense);
    add_cosine_sweep(recipe, sweeps[!inverse], n, sense, rotations, sine);
    return true;
}

void wb_recipe_write_whole(wb_cpu_builder *builder, wb_recipe *recipe, wb_transform transform,
                           bool single, int64_t group) {
    start(builder, recipe, single, group);
    transform.alone = recipe->group == 1;
    const double matrix = wb_matrix_cost(builder->kernels, transform, single);
    const double butterfly = single ? wb_real_cost(builder->kernels, transform, group) : WB_NEVER;
    const wb_action_kind kind = butterfly < matrix ? WB_ACTION_REAL_BUTTERFLY : WB_ACTION_MATRIX;
    add(recipe, kind, transform.n / 2 + 1, 0)->transform = transform;
    recipe->cost = fmin(butterfly, matrix);
}

void wb_recipe_write(wb_cpu_builder *builder, wb_recipe *recipe, wb_transform transform,
                     bool single, int64_t group) {
    const int64_t n = transform.n;
    start(builder, recipe, single, group);
    switch (transform.kind) {
    case WINGBEAT_C2C: wb_add_complex(recipe, n, transform.sense); break;
    case WINGBEAT_R2C: wb_add_from_real(recipe, n); break;
    case WINGBEAT_C2R: wb_add_to_real(recipe, n); break;
    case WINGBEAT_R2R: wb_add_r2r(recipe, n, transform.r2r); break;
    case WINGBEAT_FILTER:
        wb_add_complex(recipe, n, WB_ALWAYS_FORWARD);
        add(recipe, WB_ACTION_TURN, n, 0);
        wb_add_complex(recipe, n, WB_ALWAYS_INVERSE);
        break;
    case WINGBEAT_FILTER_REAL:
        wb_add_from_real(recipe, n);
        add(recipe, WB_ACTION_TURN, n / 2 + 1, 0);
        wb_add_to_real(recipe, n);
        break;
    }
    if (recipe->count == 0)
        wb_add_runs(recipe, (wb_run[WB_MAX_RUNS]){{0, 1, 0, 1, 2, 1}});
}
