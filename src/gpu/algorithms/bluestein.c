/* Any length, by Bluestein's algorithm (1970). Since 2 j k = j^2 + k^2 - (k - j)^2, with the chirp
 * c[j] = exp(-pi i j^2 / n),
 *
 *     X[k] = c[k] sum over j of (x[j] c[j]) conj(c[k - j])
 *
 * which is a convolution. It may be padded to any length that holds every k - j, and so to one that
 * has butterflies. The zeros are never stored, and the chirps are maps at the ports. */
#include "base/arith.h"
#include "base/ladder.h"
#include "base/number.h"
#include "gpu/algorithms/list.h"
#include "gpu/kernel/embedding.h"

/* ---- Planning -------------------------------------------------------------------------------- */

/* With the least padding. The chirp is even, so with as many outputs as inputs its two ends may
 * share a place. */
static wb_embedding tightest(const wb_step *step) {
    const int64_t inputs = wb_is_half_side(step, WB_SOURCE) ? step->n / 2 + 1 : step->n;
    const int64_t outputs = wb_is_half_side(step, WB_TARGET) ? step->n / 2 + 1 : step->n;
    return (wb_embedding){&wb_bluestein, step->n, inputs, outputs,
                          inputs + outputs - 1 - (inputs == outputs)};
}

static bool applies(const wb_segment_search *s, const wb_embedding *embedding) {
    return s->job->count == 1 && !embedding->algorithm &&
           wb_largest_factor(s->job->steps->n) > WB_LARGEST_SMOOTH && /* else butterflies win */
           !wb_is_settled(s);
}

/* Tries the power of two, and the shorter rungs that are within a quarter of the shortest. Little
 * data takes few rungs, so that many lengths share their kernels. */
static void propose(wb_segment_search *s, const wb_embedding *none) {
    (void)none;
    wb_embedding embedding = tightest(s->job->steps);
    const int64_t least = embedding.padded, power = wb_rung_length(0, least);
    const int rungs = wb_has_little_data(s) ? 2 : power > 32768 ? 5 : 11;
    const int64_t shortest = wb_padded_length(rungs, least);
    for (int rung = 0; rung < rungs; rung++) {
        embedding.padded = wb_rung_length(rung, least);
        if (embedding.padded <= power && (rung == 0 || 4 * embedding.padded <= 5 * shortest))
            wb_try_algorithms(s, &embedding);
    }
}

static bool embed(const wb_step *step, wb_embedding *embedding) {
    *embedding = tightest(step);
    embedding->padded = wb_padded_length(3, embedding->padded);
    return true;
}

/* The most that any length with this padding needs, so that they all share a kernel. */
static int64_t bound(const wb_embedding *embedding, const wb_step *step, int port) {
    const int64_t padded = embedding->padded;
    return 1 + (!step->real                   ? padded / 2
                : wb_is_half_side(step, port) ? padded / 3
                                              : 2 * padded / 3);
}

/* ---- Tables ---------------------------------------------------------------------------------- */

/* From j^2 to (j + 1)^2, modulo 2 n, for j < n. */
static int64_t next_square(int64_t square, int64_t j, int64_t n) {
    const int64_t next = square + 2 * j + 1;
    return next < 2 * n ? next : next - 2 * n;
}

static void fill_chirp(const wb_table *table, const wb_circle *roots, double *values) {
    for (int64_t j = 0, square = 0; j < wb_min(table->count, table->n / 2); j++) {
        const wb_point w = wb_circle_at(roots, square);
        values[2 * j] = w.re;
        values[2 * j + 1] = w.im;
        square = next_square(square, j, table->n / 2);
    }
}

/* Output k meets input j through the conjugate chirp at k - j, which wraps around. */
static void fill_filter(const wb_table *table, const wb_circle *roots, double *values) {
    const wb_embedding *e = &table->embedding;
    for (int64_t j = 0, square = 0; j < wb_max(e->inputs, e->outputs); j++) {
        const wb_point w = wb_circle_at(roots, square);
        const int64_t places[2] = {j < e->outputs ? j : -1,
                                   j > 0 && j < e->inputs ? e->padded - j : -1};
        for (int i = 0; i < 2; i++)
            if (places[i] >= 0) {
                values[2 * places[i]] = w.re;
                values[2 * places[i] + 1] = -w.im;
            }
        square = next_square(square, j, e->n);
    }
}

/* ---- Maps ------------------------------------------------------------------------------------ */

static wb_complex weigh(wb_builder *b, wb_index j, wb_complex z) {
    const wb_table chirp = {fill_chirp, .n = 2 * b->pass->embedding.n};
    return wb_complex_mul(b->ir, z, wb_look_up(b, chirp, 0, j));
}

static wb_complex turn(wb_builder *b, const wb_place *bin, wb_complex z) {
    const wb_embedding *e = &b->pass->embedding;
    const wb_table spectrum = {fill_filter, .transformed = true, .count = e->padded, .n = 2 * e->n,
                               .embedding = *e};
    return wb_complex_mul(b->ir, z, wb_look_up(b, spectrum, 0, bin->along[0]));
}

static const wb_embedding_maps maps = {.weigh = weigh, .turn = turn};

const wb_algorithm wb_bluestein = {"Bluestein", applies, propose, embed, bound, .maps = &maps};
