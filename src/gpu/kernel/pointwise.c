/* Pointwise programs, as IR. A real value is a complex one whose imaginary part is the constant 0,
 * which the builder folds away. */
#include "gpu/kernel/builder.h"

#include <math.h>

static wb_value squared_magnitude(wb_ir *ir, wb_complex z) {
    return wb_add(ir, wb_mul(ir, z.re, z.re), wb_mul(ir, z.im, z.im));
}

static wb_complex times(wb_ir *ir, wb_complex z, wb_value factor) {
    return (wb_complex){wb_mul(ir, z.re, factor), wb_mul(ir, z.im, factor)};
}

/* A power of two by which z can be squared without overflow or underflow, and its reciprocal. */
typedef struct scaling {
    wb_value in, out;
} scaling;

static scaling scaling_for(wb_builder *b, wb_complex z) {
    wb_ir *ir = b->ir;
    const int limit = b->pass->fp64 ? 800 : 100, shift = b->pass->fp64 ? 600 : 90;
    const wb_value square = squared_magnitude(ir, z), one = wb_real(ir, b->real, 1);
    const wb_value large = wb_less(ir, wb_real(ir, b->real, ldexp(1, limit)), square);
    const wb_value small = wb_less(ir, square, wb_real(ir, b->real, ldexp(1, -limit)));
    const wb_value up = wb_real(ir, b->real, ldexp(1, shift));
    const wb_value down = wb_real(ir, b->real, ldexp(1, -shift));
    const wb_value in = wb_select(ir, large, down, wb_select(ir, small, up, one));
    return (scaling){in, wb_select(ir, large, up, wb_select(ir, small, down, one))};
}

static wb_value magnitude(wb_builder *b, wb_complex z) {
    wb_ir *ir = b->ir;
    const scaling s = scaling_for(b, z);
    return wb_mul(ir, wb_square_root(ir, squared_magnitude(ir, times(ir, z, s.in))), s.out);
}

static wb_complex reciprocal(wb_builder *b, wb_complex z) {
    wb_ir *ir = b->ir;
    const scaling s = scaling_for(b, z);
    z = times(ir, z, s.in);
    const wb_value inverse = wb_divide(ir, wb_real(ir, b->real, 1), squared_magnitude(ir, z));
    return times(ir, times(ir, wb_conjugate(z), inverse), s.in);
}

typedef struct evaluation {
    wb_builder *b;
    const wb_place *place;
    const wb_program *program;
    wb_value upright;
    wb_complex element, values[WINGBEAT_MAX_INSTRUCTIONS];
} evaluation;

/* Where `upright` is false, every complex value stands for its conjugate. Only those that come from
 * outside, and the two operations that name an imaginary part, have to know. */
static wb_value mirrored(const evaluation *e, wb_value im) {
    return wb_select(e->b->ir, e->upright, im, -im);
}

static wb_complex evaluate(const evaluation *e, const wb_instruction *own) {
    wb_builder *b = e->b;
    wb_ir *ir = b->ir;
    const wb_value zero = wb_real(ir, b->real, 0);
    const wb_complex x = e->values[own->a], y = e->values[own->b];
    switch ((wingbeat_operation)own->operation) {
    case WINGBEAT_OP_ELEMENT: return e->element;
    case WINGBEAT_OP_OPERAND: {
        const wb_complex z = wb_read_operand(b, e->place, own->a);
        return (wb_complex){z.re, mirrored(e, z.im)};
    }
    case WINGBEAT_OP_SCALAR:
        return (wb_complex){wb_read_argument(b, b->real, WB_ARGUMENT_SCALAR, -1, own->a), zero};
    case WINGBEAT_OP_ADD: return (wb_complex){wb_add(ir, x.re, y.re), wb_add(ir, x.im, y.im)};
    case WINGBEAT_OP_SUBTRACT: return (wb_complex){wb_sub(ir, x.re, y.re), wb_sub(ir, x.im, y.im)};
    case WINGBEAT_OP_MULTIPLY: return wb_complex_mul(ir, x, y);
    case WINGBEAT_OP_DIVIDE:
        if (!e->program->instructions[own->b].real)
            return wb_complex_mul(ir, x, reciprocal(b, y));
        return own->real ? (wb_complex){wb_divide(ir, x.re, y.re), zero}
                         : times(ir, x, wb_divide(ir, wb_real(ir, b->real, 1), y.re));
    case WINGBEAT_OP_COMPLEX: return (wb_complex){x.re, mirrored(e, y.re)};
    case WINGBEAT_OP_MASK: {
        const wb_value kept = wb_less(ir, zero, y.re), re = wb_select(ir, kept, x.re, zero);
        return (wb_complex){re, wb_select(ir, kept, x.im, zero)};
    }
    case WINGBEAT_OP_NEGATE: return (wb_complex){-x.re, -x.im};
    case WINGBEAT_OP_CONJUGATE: return wb_conjugate(x);
    case WINGBEAT_OP_REAL_PART: return x;
    case WINGBEAT_OP_IMAGINARY_PART: return (wb_complex){mirrored(e, x.im), zero};
    case WINGBEAT_OP_MAGNITUDE:
        return (wb_complex){
            e->program->instructions[own->a].real ? wb_absolute(ir, x.re) : magnitude(b, x), zero};
    case WINGBEAT_OP_SQUARED_MAGNITUDE: return (wb_complex){squared_magnitude(ir, x), zero};
    }
    return x;
}

wb_complex wb_run_program(wb_builder *b, const wb_place *place, wb_value upright, wb_complex z) {
    evaluation e = {b, place, &b->spec->problem->programs[place->port], upright, .element = z};
    for (int i = 0; i < e.program->count; i++) {
        z = evaluate(&e, &e.program->instructions[i]);
        if (e.program->instructions[i].real)
            z.im = wb_real(b->ir, b->real, 0);
        e.values[i] = z;
    }
    return z;
}
