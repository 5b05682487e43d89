/* Global memory: from a point of the tile to an address, and from there to a number. */
#include "base/arith.h"
#include "gpu/kernel/builder.h"

int wb_address_unit(const wb_array *array) { return array->callback ? 1 : wb_element_bytes(array); }

/* Where the tile reaches past the end, the last point stands in, so tables need no guards. */
wb_index wb_coordinate(wb_builder *b, const wb_site *site, int dim) {
    wb_index at = b->block.origins[dim];
    for (int i = 0; i < b->pass->tile.digit_count; i++)
        if (b->pass->tile.digits[i].dim == dim)
            at = wb_index_add(b->ir, at, 1, site->digits[i]);
    return wb_index_at_most(b->ir, at, b->pass->dims[dim].n - 1);
}

wb_place wb_place_of(wb_builder *b, const wb_site *site, int port) {
    const wb_pass *pass = b->pass;
    wb_place place = {.site = site, .port = port, .guard = site->present};
    for (int i = 0; i < pass->tile.digit_count; i++) {
        const wb_digit *digit = &pass->tile.digits[i];
        if (digit->dim >= pass->rank)
            continue;
        const int64_t weight = pass->dims[digit->dim].links[port].weight *
                               (wb_in_time(pass, port) ? digit->time : digit->frequency);
        place.along[digit->dim] =
            wb_index_add(b->ir, place.along[digit->dim], weight, site->digits[i]);
    }
    for (int dim = pass->rank; dim < pass->dim_count; dim++)
        if (pass->dims[dim].links[port].weight)
            place.along[0] = wb_index_add(b->ir, place.along[0], pass->dims[dim].links[port].weight,
                                          wb_coordinate(b, site, dim));
    return place;
}

/* ---- Addresses ------------------------------------------------------------------------------- */

static void apply_windows(wb_builder *b, wb_place *place) {
    wb_ir *ir = b->ir;
    for (int dim = 0; dim < b->pass->rank; dim++) {
        const wb_link *link = &b->pass->dims[dim].links[place->port];
        if (!link->count)
            continue;
        const wb_index at = place->along[dim] = wb_index_affine(place->along[dim], 1, -link->first);
        const wb_value inside =
            wb_both(ir, wb_not(ir, wb_index_below(ir, at, 0)), wb_index_below(ir, at, link->count));
        place->guard = wb_both(ir, place->guard, inside);
    }
}

static wb_value add_product(wb_ir *ir, wb_value sum, wb_value factor, wb_value wide) {
    return wb_add(ir, sum, wb_mul(ir, wb_convert(ir, WB_I64, factor), wide));
}

/* Returns a value and leaves a constant to add in *rest. What the elements of a butterfly have in
 * common is summed first, so each costs at most one more instruction for each variable stride. */
static wb_value address_of(wb_builder *b, const wb_place *place, int64_t *rest) {
    wb_ir *ir = b->ir;
    const wb_pass *pass = b->pass;
    const int port = place->port, unit = wb_address_unit(&pass->ports[port].array);
    wb_value address = b->block.starts[port], strides[WB_MAX_TILE_RANK + WB_MAX_DIGITS];
    int64_t steps[WB_MAX_TILE_RANK + WB_MAX_DIGITS];
    int count = 0;
    wb_index fixed = wb_index_constant(0);
    for (int i = 0; i < pass->rank + pass->tile.digit_count; i++) {
        const bool looped = i >= pass->rank;
        const int dim = looped ? pass->tile.digits[i - pass->rank].dim : i;
        const wb_link *link = &pass->dims[dim].links[port];
        if (looped && (dim < pass->rank || link->weight))
            continue;
        const wb_index at = looped ? place->site->digits[i - pass->rank] : place->along[dim];
        if (link->fixed) {
            fixed = wb_index_add(ir, fixed, link->stride, at);
            continue;
        }
        strides[count] = wb_wide_constant(b, port, WB_NAME_STRIDE + dim, link->stride * unit);
        address = add_product(ir, address, wb_index_excess(ir, at), strides[count]);
        steps[count++] = at.least;
    }
    address = add_product(ir, address, wb_index_excess(ir, fixed), wb_integer(ir, WB_I64, unit));
    for (int i = 0; i < count; i++)
        address = add_product(ir, address, wb_integer(ir, WB_I64, steps[i]), strides[i]);
    *rest = fixed.least * unit;
    return address;
}

/* ---- Elements -------------------------------------------------------------------------------- */

static wb_type stored_type(const wb_array *array) {
    switch (array->precision) {
    case WINGBEAT_F64: return WB_F64;
    case WINGBEAT_F16: return WB_F16;
    case WINGBEAT_BF16: return WB_BF16;
    default: return WB_F32;
    }
}

/* Callbacks' shared memory follows the kernel's own. They get null if they asked for none. */
static wb_value callback_shared(wb_builder *b) {
    wb_ir *ir = b->ir;
    const wb_value offset = wb_integer(ir, WB_I32, b->code->signature.shared_bytes);
    const wb_value pointer =
        wb_emit(ir, (wb_node){.op = WB_OP_SHARED, .type = WB_I64, .arguments = {offset}});
    const wb_value asked = wb_read_argument(b, WB_I32, WB_ARGUMENT_HAS_SHARED, -1, 0);
    return wb_select(ir, wb_equal(ir, asked, wb_integer(ir, WB_I32, 0)), wb_integer(ir, WB_I64, 0),
                     pointer);
}

/* A load or a store of the element at a place, all but the values to be stored. */
static wb_node access_to(wb_builder *b, const wb_place *place, bool store) {
    const int port = place->port;
    const wb_array *array = &b->pass->ports[port].array;
    wb_node node = {.op = store ? WB_OP_STORE : WB_OP_LOAD,
                    .type = stored_type(array),
                    .space = b->block.spaces[port],
                    .pair = !array->real && !array->split};
    node.arguments[0] = address_of(b, place, &node.integer);
    node.arguments[1] = place->guard;
    if (array->callback) {
        node.op = store ? WB_OP_CALL_STORE : WB_OP_CALL_LOAD;
        node.arguments[0] =
            wb_add(b->ir, node.arguments[0], wb_integer(b->ir, WB_I64, node.integer));
        node.arguments[2] = wb_read_argument(b, WB_I64, WB_ARGUMENT_BUFFER, port, 0);
        node.arguments[3] = wb_read_argument(b, WB_I64, WB_ARGUMENT_INFO, port, 0);
        node.arguments[4] = callback_shared(b);
    }
    return node;
}

static void move_to_imaginary(wb_builder *b, int port, wb_node *node) {
    const wb_value distance = wb_read_argument(b, WB_I64, WB_ARGUMENT_IMAGINARY, port, 0);
    node->arguments[0] = wb_add(b->ir, node->arguments[0], distance);
}

/* An inverse C2C is a forward one between two conjugations, so both directions share a kernel. */
static bool has_sign(const wb_builder *b, int port) {
    return port == WB_TURN ||
           (b->pass->ports[port].array.of_caller && b->spec->problem->kind == WINGBEAT_C2C);
}

wb_complex wb_read(wb_builder *b, wb_place place) {
    wb_ir *ir = b->ir;
    const wb_array *array = &b->pass->ports[place.port].array;
    const wb_value zero = wb_real(ir, b->real, 0);
    apply_windows(b, &place);
    if (wb_is_false(ir, place.guard))
        return (wb_complex){zero, zero};
    wb_node node = access_to(b, &place, false);
    wb_complex z = wb_emit_load(ir, node);
    if (array->split) {
        move_to_imaginary(b, place.port, &node);
        z.im = wb_emit(ir, node);
    }
    z = (wb_complex){wb_convert(ir, b->real, z.re),
                     array->real ? zero : wb_convert(ir, b->real, z.im)};
    if (has_sign(b, place.port))
        z.im = wb_mul(ir, z.im, wb_read_argument(b, b->real, WB_ARGUMENT_SIGN, place.port, 0));
    return z;
}

void wb_write(wb_builder *b, wb_place place, wb_complex z) {
    wb_ir *ir = b->ir;
    const wb_array *array = &b->pass->ports[place.port].array;
    apply_windows(b, &place);
    if (wb_is_false(ir, place.guard))
        return;
    if (array->of_caller) {
        const wb_argument_kind other =
            has_sign(b, place.port) ? WB_ARGUMENT_SIGNED_SCALE : WB_ARGUMENT_SCALE;
        z.re = wb_mul(ir, z.re, wb_read_argument(b, b->real, WB_ARGUMENT_SCALE, -1, 0));
        z.im = wb_mul(ir, z.im, wb_read_argument(b, b->real, other, -1, 0));
    }
    wb_node node = access_to(b, &place, true);
    wb_value *values = &node.arguments[array->callback ? 5 : 2];
    values[0] = wb_convert(ir, node.type, z.re);
    values[1] = node.pair ? wb_convert(ir, node.type, z.im) : 0;
    wb_emit(ir, node);
    if (array->split) {
        move_to_imaginary(b, place.port, &node);
        values[0] = wb_convert(ir, node.type, z.im);
        wb_emit(ir, node);
    }
}
