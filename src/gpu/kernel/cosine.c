/* The R2R kinds, as reorderings and rotations around a transform of length n.
 *
 * Types II and III are Makhoul's: the even points in order and then the odd ones backwards make a
 * real transform of the same length, whose bin k, rotated, is the pair of results k and n - k. Type
 * IV takes the same order into a complex transform. Type I is a real transform of the points and
 * their mirror image. Each sine transform is its cosine transform with signs or the order turned.
 */
#include "gpu/kernel/builder.h"

/* A place, with the relations of its index j to the length. */
typedef struct point {
    wb_builder *b;
    wb_place place;
    wingbeat_r2r kind;
    wb_index j, n, image; /* the last is n - j */
    wb_value early;       /* 2 j < n */
    wb_value paired;      /* j is neither 0 nor n/2 */
} point;

static point point_at(wb_builder *b, wb_place place, wb_index n) {
    wb_ir *ir = b->ir;
    point p = {b, place, b->pass->ports[place.port].map.r2r, .j = place.along[0], .n = n};
    p.image = wb_index_add(ir, n, -1, p.j);
    p.early = wb_index_below(ir, wb_past_middle(ir, p.j, n), 0);
    p.paired = wb_not(ir, wb_is_own_image(ir, p.j, n));
    return p;
}

static wb_place moved(const point *p, wb_index to, int64_t shift, wb_value guard) {
    wb_place place = p->place;
    place.along[0] = wb_index_affine(to, 1, shift);
    place.guard = wb_both(p->b->ir, place.guard, guard);
    return place;
}

static wb_value get(const point *p, wb_index at, int64_t shift, wb_value guard) {
    return wb_read(p->b, moved(p, at, shift, guard)).re;
}

static void put(const point *p, wb_index at, int64_t shift, wb_value guard, wb_value x) {
    wb_write(p->b, moved(p, at, shift, guard), (wb_complex){x, x});
}

static wb_index shuffled(const point *p) {
    return wb_index_select(p->b->ir, p->early, wb_index_affine(p->j, 2, 0),
                           wb_index_affine(p->image, 2, -1));
}

static wb_value negated_if_late(const point *p, wb_value x) {
    return wb_select(p->b->ir, p->early, x, -x);
}

/* exp(-2 pi i (step j + first) / (turns n)) */
static wb_complex rotation(const point *p, int64_t step, int64_t first, int64_t turns) {
    const wb_map *map = &p->b->pass->ports[p->place.port].map;
    const wb_table table = {.radix = 2,
                            .split = 2,
                            .count = p->n.most / (map->half ? 2 : 1) + 1,
                            .n = turns * map->n,
                            .step = step,
                            .first = first};
    return wb_look_up_root(p->b, table, 0, p->j);
}

static wb_complex read_time(const point *p) {
    wb_ir *ir = p->b->ir;
    const wb_index folded = wb_index_select(ir, p->early, p->j, p->image);
    wb_value x;
    switch (p->kind) {
    case WINGBEAT_DCT1: x = get(p, folded, 0, 0); break;
    case WINGBEAT_DST1: x = negated_if_late(p, get(p, folded, -1, p->paired)); break;
    case WINGBEAT_DCT2:
    case WINGBEAT_DST4: x = get(p, shuffled(p), 0, 0); break;
    case WINGBEAT_DST2:
    case WINGBEAT_DCT4: x = negated_if_late(p, get(p, shuffled(p), 0, 0)); break;
    default: x = get(p, p->j, 0, 0); break;
    }
    const wb_complex z = {x, wb_real(ir, p->b->real, 0)};
    const bool fourth = p->kind == WINGBEAT_DCT4 || p->kind == WINGBEAT_DST4;
    return fourth ? wb_complex_mul(ir, z, rotation(p, 1, 0, 2)) : z;
}

static wb_complex read_frequency(const point *p) {
    wb_ir *ir = p->b->ir;
    const wb_value has_image = wb_not(ir, wb_index_is(ir, p->j, 0));
    const bool sine = p->kind == WINGBEAT_DST3;
    const wb_value own = get(p, sine ? p->image : p->j, -sine, 0);
    if (p->kind == WINGBEAT_HC2R)
        return (wb_complex){own, get(p, p->image, 0, p->paired)};
    const wb_complex z = {own, -get(p, sine ? p->j : p->image, -sine, has_image)};
    return wb_complex_mul(ir, z, wb_conjugate(rotation(p, 1, 0, 4)));
}

wb_complex wb_read_r2r(wb_builder *b, wb_place place, wb_index n) {
    const point p = point_at(b, place, n);
    return b->pass->ports[place.port].map.half ? read_frequency(&p) : read_time(&p);
}

static wb_complex twice_rotated(const point *p, wb_complex z, wb_complex w) {
    wb_ir *ir = p->b->ir;
    z = wb_complex_mul(ir, z, w);
    return (wb_complex){wb_scale(ir, z.re, 2), wb_scale(ir, z.im, 2)};
}

void wb_write_r2r(wb_builder *b, wb_place place, wb_index n, wb_complex z) {
    const point at = point_at(b, place, n), *p = &at;
    const bool sine = p->kind == WINGBEAT_DST2;
    switch (p->kind) {
    case WINGBEAT_DCT2:
    case WINGBEAT_DST2:
        z = twice_rotated(p, z, rotation(p, 1, 0, 4));
        put(p, sine ? p->image : p->j, -sine, 0, z.re);
        put(p, sine ? p->j : p->image, -sine, p->paired, -z.im);
        break;
    case WINGBEAT_DCT3: put(p, shuffled(p), 0, 0, z.re); break;
    case WINGBEAT_DST3: put(p, shuffled(p), 0, 0, negated_if_late(p, z.re)); break;
    case WINGBEAT_DCT4: put(p, p->j, 0, 0, twice_rotated(p, z, rotation(p, 2, 1, 8)).re); break;
    case WINGBEAT_DST4: put(p, p->j, 0, 0, -twice_rotated(p, z, rotation(p, 2, 1, 8)).im); break;
    case WINGBEAT_DST1: put(p, p->j, -1, p->paired, -z.im); break;
    case WINGBEAT_HARTLEY:
        put(p, p->j, 0, 0, wb_sub(b->ir, z.re, z.im));
        put(p, p->image, 0, p->paired, wb_add(b->ir, z.re, z.im));
        break;
    case WINGBEAT_R2HC:
        put(p, p->j, 0, 0, z.re);
        put(p, p->image, 0, p->paired, z.im);
        break;
    default: put(p, p->j, 0, 0, z.re); break;
    }
}
