/* What stands between memory and the transform: the mirror images of real data, embeddings, skews.
 *
 * After a half digit of radix h, a pass has the bins k with k mod h <= h/2, all the way up to n.
 * Memory has the bins up to n/2. A bin past that stands for its mirror image n - k, conjugated.
 * The two classes k mod h = 0 and h/2 are their own mirror images, so only their lower halves cross
 * the port. On the way in these count twice, and the real part of the result is then right. */
#include "gpu/kernel/embedding.h"

static const wb_map *map_of(const wb_builder *b, int port) { return &b->pass->ports[port].map; }

/* An embedded length is an argument, so that all lengths with one padding share a kernel. */
static wb_index length_of(wb_builder *b, int port) {
    const wb_map *map = map_of(b, port);
    if (!map->bound)
        return wb_index_constant(map->n);
    const int64_t most = map->half ? 2 * map->bound - 1 : map->bound;
    const wb_type type = most <= UINT32_MAX ? WB_I32 : WB_I64;
    return wb_index_of(wb_constant(b, type, port, WB_NAME_LENGTH, map->n), 0, most);
}

/* ---- Mirror images --------------------------------------------------------------------------- */

typedef struct bin {
    wb_value lower;   /* it is at most n/2 */
    wb_value real;    /* it is 0 or n/2 */
    wb_value doubled; /* the pass also has its mirror image, or would have */
} bin;

static wb_value in_doubled_class(wb_builder *b, const wb_site *site) {
    const wb_pass *pass = b->pass;
    if (pass->real)
        return wb_is_own_image(b->ir, site->digits[0],
                               wb_index_constant(pass->tile.digits[0].radix));
    for (int dim = pass->rank; pass->half_radix && dim < pass->dim_count; dim++)
        if (pass->dims[dim].done == 1)
            return wb_is_own_image(b->ir, wb_coordinate(b, site, dim),
                                   wb_index_constant(pass->half_radix));
    return 0;
}

/* Moves a place that lies past n/2 to its mirror image. */
static void reflect(wb_builder *b, wb_place *place, wb_index n, wb_value lower) {
    wb_ir *ir = b->ir;
    for (int dim = 0; dim < b->pass->rank; dim++) {
        const wb_index k = place->along[dim];
        const wb_index length = dim == 0 ? n : wb_index_constant(b->pass->dims[dim].n);
        const wb_value stays = dim == 0 ? lower : wb_either(ir, lower, wb_index_is(ir, k, 0));
        place->along[dim] = wb_index_select(ir, stays, k, wb_index_add(ir, length, -1, k));
    }
}

static wb_value is_lower(wb_ir *ir, wb_index k, wb_index n) {
    return wb_index_below(ir, wb_past_middle(ir, k, n), 1);
}

/* Turns a bin of the pass into one of memory, or guards it off. */
static bin fold(wb_builder *b, wb_place *place, wb_index n) {
    wb_ir *ir = b->ir;
    const bin at = {is_lower(ir, place->along[0], n), wb_is_own_image(ir, place->along[0], n),
                    in_doubled_class(b, place->site)};
    place->guard = wb_both(ir, place->guard, wb_either(ir, at.lower, wb_not(ir, at.doubled)));
    if (!at.doubled)
        return (bin){0, at.real, 0};
    reflect(b, place, n, at.lower);
    return at;
}

/* With other axes in the tile, bins 0 and n/2 of this one are complex like any other. */
static wb_complex unfolded(wb_builder *b, bin at, wb_complex z) {
    z.im = wb_select(b->ir, at.lower, z.im, -z.im);
    if (b->pass->rank == 1)
        z.im = wb_select(b->ir, at.real, wb_real(b->ir, b->real, 0), z.im);
    return z;
}

static wb_complex doubled(wb_builder *b, bin at, wb_complex z) {
    wb_ir *ir = b->ir;
    if (wb_is_false(ir, at.lower))
        return z;
    const wb_value twice = wb_both(ir, at.doubled, wb_not(ir, at.real));
    const wb_value weight = wb_select(ir, twice, wb_real(ir, b->real, 2), wb_real(ir, b->real, 1));
    return (wb_complex){wb_mul(ir, z.re, weight), wb_mul(ir, z.im, weight)};
}

/* Narrows a place to what memory has. */
static bin confine(wb_builder *b, wb_place *place, wb_index n) {
    const wb_map *map = map_of(b, place->port);
    if (map->half)
        return fold(b, place, n);
    if (map->bound) {
        const wb_index past = wb_index_add(b->ir, place->along[0], -1, n);
        place->guard = wb_both(b->ir, place->guard, wb_index_below(b->ir, past, 0));
    }
    return (bin){0};
}

/* ---- Skews ----------------------------------------------------------------------------------- */

/* The elements of a butterfly share the division. Each adds a constant, and takes n off again
 * unless that would wrap to a huge number. */
static void skew(wb_builder *b, wb_place *place) {
    wb_ir *ir = b->ir;
    for (int dim = 0; dim < b->pass->rank; dim++) {
        const int64_t n = b->pass->dims[dim].n, skew = b->pass->dims[dim].links[place->port].skew;
        if (!skew)
            continue;
        const wb_index i = place->along[dim], c = wb_coordinate(b, place->site, b->pass->rank);
        wb_index common = wb_index_add(ir, wb_index_affine(i, skew, -skew * i.least), n - skew, c);
        wb_index_divide(ir, &common, n);
        const wb_value sum = wb_index_value(ir, wb_index_affine(common, 1, i.least * skew % n));
        const wb_value less = wb_sub(ir, sum, wb_integer(ir, WB_I32, n));
        place->along[dim] = wb_index_of(wb_smallest(ir, sum, less), 0, n - 1);
    }
}

/* ---- Ports ----------------------------------------------------------------------------------- */

static wb_place point_at(wb_builder *b, const wb_site *site, int port) {
    wb_place place = wb_place_of(b, site, port);
    if (map_of(b, port)->permuted)
        place.along[0] =
            site->located ? site->point : wb_maps_of(b)->point_of(b, port, place.along[0]);
    return place;
}

static wb_complex weighed(wb_builder *b, const wb_place *place, wb_complex z) {
    const bool weighs = map_of(b, place->port)->embedded && wb_maps_of(b)->weigh;
    return weighs ? wb_maps_of(b)->weigh(b, place->along[0], z) : z;
}

wb_complex wb_load_point(wb_builder *b, wb_place place) {
    const wb_map *map = map_of(b, WB_SOURCE);
    const wb_index n = length_of(b, WB_SOURCE);
    const bin at = confine(b, &place, n);
    if (wb_is_false(b->ir, place.guard))
        return (wb_complex){wb_real(b->ir, b->real, 0), wb_real(b->ir, b->real, 0)};
    skew(b, &place);
    wb_complex z = map->r2r ? wb_read_r2r(b, place, n) : wb_read(b, place);
    if (map->half)
        z = doubled(b, at, unfolded(b, at, z));
    if (map->conjugate)
        z = wb_conjugate(z);
    return weighed(b, &place, z);
}

void wb_store_point(wb_builder *b, wb_place place, wb_complex z) {
    const wb_map *map = map_of(b, WB_TARGET);
    const wb_index n = length_of(b, WB_TARGET);
    const bin at = confine(b, &place, n);
    if (wb_is_false(b->ir, place.guard))
        return;
    z = weighed(b, &place, z);
    if (map->conjugate)
        z = wb_conjugate(z);
    if (map->half)
        z = unfolded(b, at, z);
    if (b->pass->late_turn) {
        wb_place turn = place;
        turn.port = WB_TURN;
        z = wb_run_program(b, &turn, 0, z);
    }
    skew(b, &place);
    if (map->r2r)
        wb_write_r2r(b, place, n, z);
    else
        wb_write(b, place, z);
}

wb_complex wb_load(wb_builder *b, const wb_site *site) {
    return wb_load_point(b, point_at(b, site, WB_SOURCE));
}

void wb_store(wb_builder *b, const wb_site *site, wb_complex z) {
    wb_store_point(b, point_at(b, site, WB_TARGET), z);
}

wb_complex wb_turn(wb_builder *b, const wb_site *site, wb_complex z) {
    wb_place place = wb_place_of(b, site, WB_TURN);
    if (b->pass->embedding.algorithm)
        return wb_maps_of(b)->turn(b, &place, z);
    wb_value lower = 0;
    if (map_of(b, WB_TURN)->half) {
        const wb_index n = length_of(b, WB_TURN);
        lower = is_lower(b->ir, place.along[0], n);
        reflect(b, &place, n, lower);
    }
    return wb_run_program(b, &place, lower, z);
}
