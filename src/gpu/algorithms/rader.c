/* A prime length p, by Rader's algorithm (1968). With g a generator of the integers modulo p, every
 * index but 0 is a power of g, and with w = exp(-2 pi i / p),
 *
 *     X[g^-m] = x[0] + sum over t of x[g^t] w^(g^(t - m))
 *
 * which is a cyclic convolution of p - 1 points: half of what Bluestein's needs, or less. The price
 * is a permutation at each port. Point 0 is no part of the convolution. It joins at the turn, where
 * bin 0 is the sum of all other points, and where what is added to bin 0 reaches every output.
 *
 * This is for a whole length. ir/butterfly.c has the same algorithm within one butterfly. */
#include "base/number.h"
#include "gpu/algorithms/list.h"
#include "gpu/kernel/embedding.h"

/* A larger factor of p - 1 has a butterfly that costs more than Bluestein's padding. */
#define LARGEST_FACTOR 31

/* ---- Planning -------------------------------------------------------------------------------- */

static bool embed(const wb_step *step, wb_embedding *embedding) {
    const int64_t p = step->n;
    *embedding = (wb_embedding){&wb_rader, p, p, p, p - 1};
    return p <= INT32_MAX && wb_largest_factor(p) == p &&
           wb_largest_factor(p - 1) <= LARGEST_FACTOR;
}

static bool applies(const wb_segment_search *s, const wb_embedding *embedding) {
    wb_embedding own;
    return s->job->count == 1 && !embedding->algorithm && embed(s->job->steps, &own) &&
           !wb_has_butterflies(s->search, own.n) && wb_pays_for_prime(s);
}

/* The turn reaches point 0 of the source and of the target, so all must be one pass. */
static void propose(wb_segment_search *s, const wb_embedding *none) {
    (void)none;
    wb_embedding embedding;
    embed(s->job->steps, &embedding);
    wb_direct.propose(s, &embedding);
}

/* ---- Tables ---------------------------------------------------------------------------------- */

/* A table's `step` is g for the source's order and 1/g for the target's. */
static int64_t ratio_at(int64_t p, int port) {
    const int64_t g = wb_primitive_root(p);
    return port == WB_SOURCE ? g : wb_modular_inverse(g, p);
}

static void fill_powers(const wb_table *table, const wb_circle *roots, double *values) {
    (void)roots;
    for (int64_t t = 0, power = 1; t < table->n - 1; t++, power = power * table->step % table->n)
        values[2 * t] = (double)power;
}

/* Entry j is for point j + 1. */
static void fill_logarithms(const wb_table *table, const wb_circle *roots, double *values) {
    (void)roots;
    for (int64_t t = 0, power = 1; t < table->n - 1; t++, power = power * table->step % table->n)
        values[2 * (power - 1)] = (double)t;
}

static void fill_filter(const wb_table *table, const wb_circle *roots, double *values) {
    for (int64_t t = 0, power = 1; t < table->n - 1; t++, power = power * table->step % table->n) {
        const wb_point w = wb_circle_at(roots, power);
        values[2 * t] = w.re;
        values[2 * t + 1] = w.im;
    }
}

/* ---- Maps ------------------------------------------------------------------------------------ */

static wb_table table_for(const wb_builder *b, int port) {
    const int64_t p = b->pass->embedding.n;
    return (wb_table){.count = p - 1, .n = p, .step = ratio_at(p, port)};
}

static wb_index point_of(wb_builder *b, int port, wb_index t) {
    wb_table powers = table_for(b, port);
    powers.fill = fill_powers;
    return wb_index_of(wb_look_up_index(b, powers, t), 1, powers.n - 1);
}

static wb_index index_of(wb_builder *b, int port, wb_index j, wb_index *point) {
    wb_table logarithms = table_for(b, port);
    logarithms.fill = fill_logarithms;
    *point = wb_index_affine(j, 1, 1);
    return wb_index_of(wb_look_up_index(b, logarithms, j), 0, logarithms.n - 2);
}

static wb_place point_0(wb_builder *b, const wb_site *site, int port, wb_value guard) {
    wb_place place = wb_place_of(b, site, port);
    place.along[0] = wb_index_constant(0);
    place.guard = wb_both(b->ir, place.guard, guard);
    return place;
}

static wb_complex plus(wb_ir *ir, wb_complex x, wb_complex y) {
    const wb_value re = wb_add(ir, x.re, y.re);
    return (wb_complex){re, wb_add(ir, x.im, y.im)};
}

static wb_complex turn(wb_builder *b, const wb_place *bin, wb_complex z) {
    wb_ir *ir = b->ir;
    wb_table spectrum = table_for(b, WB_TARGET);
    spectrum.fill = fill_filter;
    spectrum.transformed = true;
    spectrum.embedding = b->pass->embedding;
    const wb_complex product = wb_complex_mul(ir, z, wb_look_up(b, spectrum, 0, bin->along[0]));
    const wb_value is_first = wb_index_is(ir, bin->along[0], 0);
    if (wb_is_false(ir, is_first))
        return product;
    const wb_complex first = wb_load_point(b, point_0(b, bin->site, WB_SOURCE, is_first));
    wb_store_point(b, point_0(b, bin->site, WB_TARGET, is_first), plus(ir, z, first));
    return plus(ir, product, first);
}

static const wb_embedding_maps maps = {.point_of = point_of, .index_of = index_of, .turn = turn};

const wb_algorithm wb_rader = {"Rader", applies, propose, embed, .permutes = true, .maps = &maps};
