/* Global memory: from a point of the tile to an address, and from there to a number. */
#include "base/arith.h"
#include "gpu/kernel/builder.h"

int wb_address_unit(const wb_pass *pass, int array) {
    if (array >= WB_SAMPLES)
        return array == WB_SAMPLES ? 1 : pass->bytes[array];
    return pass->ports[array].array.callback ? 1 : wb_element_bytes(&pass->ports[array].array);
}

/* Where the tile reaches past the end, the last point stands in, so tables need no guards. */
wb_index wb_coordinate(wb_builder *b, const wb_site *site, int dim) {
    wb_index at = b->block.origins[dim];
    for (int i = 0; i < b->pass->tile.digit_count; i++)
        if (b->pass->tile.digits[i].dim == dim)
            at = wb_index_add(b->ir, at, 1, site->digits[i]);
    at = wb_index_at_most(b->ir, at, b->pass->dims[dim].n - 1);
    return wb_index_divide(b->ir, &at, wb_max(b->pass->dims[dim].repeat, 1));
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

/* An index that has come out below 0 goes round to the end. */
static wb_index wrapped(wb_ir *ir, wb_index at, int64_t period) {
    const int64_t most = wb_max(at.most, period - 1);
    at = wb_index_select(ir, wb_index_below(ir, at, 0), wb_index_affine(at, 1, period), at);
    at.least = wb_max(at.least, 0);
    at.most = wb_min(at.most, most);
    return at;
}

static wb_value is_within(wb_builder *b, int port, int dim, wb_index at) {
    const wb_link *link = &b->pass->dims[dim].links[port];
    if (link->least == link->most)
        return wb_index_below(b->ir, at, link->count);
    const wb_type type = link->most <= UINT32_MAX ? WB_I32 : WB_I64;
    const wb_value count = wb_constant(b, type, port, WB_NAME_COUNT + dim, link->count);
    const wb_index past = wb_index_add(b->ir, at, -1, wb_index_of(count, link->least, link->most));
    return wb_index_below(b->ir, past, 0);
}

/* Turns a place's points into elements of the array. */
static void apply_windows(wb_builder *b, wb_place *place) {
    wb_ir *ir = b->ir;
    for (int dim = 0; dim < b->pass->rank; dim++) {
        const wb_link *link = &b->pass->dims[dim].links[place->port];
        if (!link->count)
            continue;
        wb_index at = wb_index_affine(place->along[dim], 1, -link->first);
        if (link->period)
            at = wrapped(ir, at, link->period);
        place->along[dim] = at;
        const wb_value inside =
            wb_both(ir, wb_not(ir, wb_index_below(ir, at, 0)), is_within(b, place->port, dim, at));
        place->guard = wb_both(ir, place->guard, inside);
    }
}

static wb_value add_product(wb_ir *ir, wb_value sum, wb_value factor, wb_value wide) {
    return wb_add(ir, sum, wb_mul(ir, wb_convert(ir, WB_I64, factor), wide));
}

/* Returns a value and leaves a constant to add in *rest. What the elements of a butterfly have in
 * common is summed first, so each costs at most one more instruction for each variable stride. */
static wb_value address_of(wb_builder *b, const wb_place *place, int array, int64_t *rest) {
    wb_ir *ir = b->ir;
    const wb_pass *pass = b->pass;
    const int port = place->port, unit = wb_address_unit(pass, array);
    wb_value address = b->block.starts[array], strides[WB_MAX_TILE_RANK + WB_MAX_DIGITS];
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
        const int64_t stride = wb_dim_stride(&pass->dims[dim], array);
        if (array < WB_SAMPLES ? link->fixed : pass->dims[dim].of_axis || wb_abs(stride) <= 1) {
            fixed = wb_index_add(ir, fixed, stride, at);
            continue;
        }
        strides[count] = wb_wide_constant(b, array, WB_NAME_STRIDE + dim, stride * unit);
        address = add_product(ir, address, wb_index_excess(ir, at), strides[count]);
        steps[count++] = at.least;
    }
    address = add_product(ir, address, wb_index_excess(ir, fixed), wb_integer(ir, WB_I64, unit));
    for (int i = 0; i < count; i++)
        address = add_product(ir, address, wb_integer(ir, WB_I64, steps[i]), strides[i]);
    *rest = fixed.least * unit;
    return address;
}

/* 32 bits do if every sample of every frame, and twice the length, fit in 31. */
static wb_type sample_type(const wb_problem *problem) {
    int64_t most = wb_abs(problem->frames.start) + 2 * problem->frames.length;
    for (int i = 0; i < wb_variable_count(problem); i++)
        most += wb_variable(problem, i)->sample * wb_variable(problem, i)->in_count;
    return most <= INT32_MAX ? WB_I32 : WB_I64;
}

/* Keeps a load within the signal: see wb_frames. Comparisons are unsigned, so a sample below 0 is
 * larger than any other, and the lesser of s and -s is its size. */
static void keep_to_signal(wb_builder *b, wb_place *place, wb_node *load) {
    wb_ir *ir = b->ir;
    const wb_frames *frames = &b->spec->problem->frames;
    const wb_type type = sample_type(b->spec->problem);
    int64_t rest;
    const wb_value base = address_of(b, place, WB_SAMPLES, &rest);
    const wb_value sample = wb_add(ir, wb_convert(ir, type, base), wb_integer(ir, type, rest));
    const int64_t limit = frames->reflects ? 2 * (frames->length - 1) : frames->length;
    const wb_value end = wb_constant(b, type, WB_SAMPLES, WB_NAME_LENGTH, limit);
    if (!frames->reflects) {
        load->arguments[1] = place->guard = wb_both(ir, place->guard, wb_less(ir, sample, end));
        return;
    }
    const wb_value size = wb_smallest(ir, sample, wb_sub(ir, wb_integer(ir, type, 0), sample));
    const wb_value inside = wb_smallest(ir, size, wb_sub(ir, end, size));
    const int64_t bytes = frames->stride * wb_address_unit(b->pass, WB_SOURCE);
    const wb_value signal =
        wb_add(ir, load->arguments[0], wb_mul(ir, base, wb_integer(ir, WB_I64, -bytes)));
    load->arguments[0] = add_product(ir, signal, inside, wb_integer(ir, WB_I64, bytes));
    load->integer -= rest * bytes;
}

/* ---- Elements -------------------------------------------------------------------------------- */

static wb_type stored_type(wingbeat_precision precision) {
    switch (precision) {
    case WINGBEAT_F64: return WB_F64;
    case WINGBEAT_F16: return WB_F16;
    case WINGBEAT_BF16: return WB_BF16;
    default: return WB_F32;
    }
}

/* The 16-bit types convert only to and from fp32. */
static wb_value converted(wb_ir *ir, wb_type type, wb_value x) {
    const bool narrow = type >= WB_F16 || wb_type_of(ir, x) >= WB_F16;
    return wb_convert(ir, type, narrow ? wb_convert(ir, WB_F32, x) : x);
}

static wb_complex widened(wb_builder *b, wb_complex z, bool real) {
    const wb_value re = converted(b->ir, b->real, z.re);
    return (wb_complex){re, real ? wb_real(b->ir, b->real, 0) : converted(b->ir, b->real, z.im)};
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
                    .type = stored_type(array->precision),
                    .space = b->block.spaces[port],
                    .pair = !array->real && !array->split};
    node.arguments[0] = address_of(b, place, port, &node.integer);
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
static bool has_sign(const wb_builder *b) { return b->spec->problem->kind == WINGBEAT_C2C; }

static wb_complex with_sign(wb_builder *b, int array, wb_complex z) {
    z.im = wb_mul(b->ir, z.im, wb_read_argument(b, b->real, WB_ARGUMENT_SIGN, array, 0));
    return z;
}

wb_complex wb_read_operand(wb_builder *b, const wb_place *place, int operand) {
    const wb_problem *problem = b->spec->problem;
    const wb_element *element = &problem->operands[operand];
    wb_node node = {WB_OP_LOAD, stored_type(element->precision), WB_SPACE_OPERAND,
                    .pair = !element->real};
    node.arguments[0] = address_of(b, place, WB_FIRST_OPERAND + operand, &node.integer);
    node.arguments[1] = place->guard;
    const wb_complex z = widened(b, wb_emit_load(b->ir, node), element->real);
    const bool spectrum = problem->has_spectrum && operand == problem->operand_count - 1;
    return spectrum ? with_sign(b, WB_FIRST_OPERAND + operand, z) : z;
}

/* Padding stays 0, whatever the program would make of it. */
static wb_complex after_load_program(wb_builder *b, const wb_place *place, wb_complex z) {
    if (!b->spec->problem->programs[WB_LOAD_PROGRAM].count)
        return z;
    const wb_value zero = wb_real(b->ir, b->real, 0);
    const wb_value there = place->guard == place->site->present ? 0 : place->guard;
    z = wb_run_program(b, place, 0, z);
    const wb_value re = wb_select(b->ir, there, z.re, zero);
    return (wb_complex){re, wb_select(b->ir, there, z.im, zero)};
}

wb_complex wb_read(wb_builder *b, wb_place place) {
    wb_ir *ir = b->ir;
    const wb_array *array = &b->pass->ports[WB_SOURCE].array;
    const wb_value zero = wb_real(ir, b->real, 0);
    apply_windows(b, &place);
    if (wb_is_false(ir, place.guard))
        return (wb_complex){zero, zero};
    wb_node node = access_to(b, &place, false);
    if (wb_has_array(b->pass, WB_SAMPLES))
        keep_to_signal(b, &place, &node);
    wb_complex z = wb_emit_load(ir, node);
    if (array->split) {
        move_to_imaginary(b, WB_SOURCE, &node);
        z.im = wb_emit(ir, node);
    }
    z = widened(b, z, array->real);
    if (!array->of_caller)
        return z;
    z = after_load_program(b, &place, z);
    return has_sign(b) ? with_sign(b, WB_SOURCE, z) : z;
}

/* Adding +0 turns -0 into +0, at no cost: silence has phase 0. */
static wb_value scaled(wb_builder *b, wb_value x, wb_argument_kind scale) {
    const wb_value factor = wb_read_argument(b, b->real, scale, -1, 0),
                   zero = wb_real(b->ir, b->real, 0);
    return wb_emit(b->ir, (wb_node){WB_OP_FMA, b->real, .arguments = {x, factor, zero}});
}

void wb_write(wb_builder *b, wb_place place, wb_complex z) {
    wb_ir *ir = b->ir;
    const wb_array *array = &b->pass->ports[WB_TARGET].array;
    apply_windows(b, &place);
    if (wb_is_false(ir, place.guard))
        return;
    if (array->of_caller) {
        z.re = scaled(b, z.re, WB_ARGUMENT_SCALE);
        z.im = wb_output_is_complex(b->spec->problem->kind)
                   ? scaled(b, z.im, has_sign(b) ? WB_ARGUMENT_SIGNED_SCALE : WB_ARGUMENT_SCALE)
                   : wb_real(ir, b->real, 0);
        z = wb_run_program(b, &place, 0, z);
    }
    wb_node node = access_to(b, &place, true);
    wb_value *values = &node.arguments[array->callback ? 5 : 2];
    values[0] = converted(ir, node.type, z.re);
    values[1] = node.pair ? converted(ir, node.type, z.im) : 0;
    wb_emit(ir, node);
    if (array->split) {
        move_to_imaginary(b, WB_TARGET, &node);
        values[0] = converted(ir, node.type, z.im);
        wb_emit(ir, node);
    }
}
