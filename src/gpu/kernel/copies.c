/* Copies in the order of memory. Some maps leave neighbours in the tile apart in memory, so that a
 * warp would touch many sectors in part. A copy then counts through memory instead, and runs the
 * map backwards to find each element in the tile. */
#include "gpu/kernel/embedding.h"

static wb_index index_along(wb_builder *b, const wb_site *site, int dim, bool in_time) {
    const wb_tile *tile = &b->pass->tile;
    wb_index sum = wb_index_constant(0);
    for (int i = 0; i < tile->digit_count; i++) {
        const wb_digit *digit = &tile->digits[i];
        if (digit->dim == dim)
            sum =
                wb_index_add(b->ir, sum, in_time ? digit->time : digit->frequency, site->digits[i]);
    }
    return sum;
}

static void spell(wb_builder *b, wb_site *site, int dim, bool in_time, wb_index rest) {
    const wb_tile *tile = &b->pass->tile;
    for (int step = 0; step < tile->digit_count; step++) {
        const int i = in_time ? step : tile->digit_count - 1 - step;
        const wb_digit *digit = &tile->digits[i];
        if (digit->dim == dim)
            site->digits[i] =
                wb_index_divide(b->ir, &rest, in_time ? digit->time : digit->frequency);
    }
}

static void unshuffle(wb_builder *b, wb_site *site) {
    wb_index odd = index_along(b, site, 0, true);
    const wb_index half = wb_index_divide(b->ir, &odd, 2);
    const wb_index backwards = wb_index_affine(half, -1, b->pass->dims[0].n - 1);
    spell(b, site, 0, true, wb_index_select(b->ir, wb_index_is(b->ir, odd, 0), half, backwards));
}

/* The tile has a few more points than memory has bins, and the threads for those stay idle. */
static void unfold(wb_builder *b, wb_site *site) {
    wb_ir *ir = b->ir;
    const wb_pass *pass = b->pass;
    const wb_digit *half = &pass->tile.digits[0];
    wb_index bin = site->digits[0];
    for (int i = 1; i < pass->tile.digit_count && pass->tile.digits[i].dim == 0; i++) {
        const int weight = pass->tile.digits[i].frequency / half->radix * half->extent;
        bin = wb_index_add(ir, bin, weight, site->digits[i]);
    }
    site->present = wb_both(ir, site->present, wb_index_below(ir, bin, pass->dims[0].n / 2 + 1));
    bin = wb_index_at_most(ir, bin, pass->dims[0].n / 2);

    wb_index class = bin;
    wb_index_divide(ir, &class, half->radix);
    const wb_value held = wb_index_below(ir, class, half->extent);
    for (int dim = 0; dim < pass->rank; dim++) {
        const wb_index k = dim == 0 ? bin : index_along(b, site, dim, false);
        const wb_value stays = dim == 0 ? held : wb_either(ir, held, wb_index_is(ir, k, 0));
        wb_index found = wb_index_select(ir, stays, k, wb_index_affine(k, -1, pass->dims[dim].n));
        found.most -= found.most == pass->dims[dim].n; /* 0 is never mirrored */
        spell(b, site, dim, false, found);
    }
}

static void unpermute(wb_builder *b, wb_site *site, int port) {
    const wb_index j = index_along(b, site, 0, true);
    site->located = true;
    spell(b, site, 0, true, wb_maps_of(b)->index_of(b, port, j, &site->point));
}

void wb_follow_memory(wb_builder *b, wb_site *site, int port) {
    if (b->pass->ports[port].map.permuted)
        unpermute(b, site, port);
    else
        (wb_is_shuffled(b->pass, port) ? unshuffle : unfold)(b, site);
}
