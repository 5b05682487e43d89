#include "support/fused.h"

#include "support/reals.h"
#include "support/view.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* The rounding of one operation, in epsilons. A complex quotient needs them all. */
#define ROUNDING 3
/* How far one of many independent errors may stray, in units of their typical size. */
#define STRAYING 4
#define LARGEST 0x1p100

typedef struct estimate {
    long double complex value;
    double error;
} estimate;

typedef struct working {
    const trial *trial;
    bool reverse;
    point *const *operands;
    point *points;
    double *errors;
} working;

static double size_of(long double complex z) {
    const double re = (double)creall(z), im = (double)cimagl(z);
    return sqrt(re * re + im * im);
}

static long double complex value_of(const point p) { return p[0] + p[1] * I; }

/* With the error that a and b pass on. */
static estimate operate(wingbeat_operation operation, estimate a, estimate b) {
    const long double complex x = a.value, y = b.value;
    const double size = size_of(x), other = size_of(y);
    switch (operation) {
    case WINGBEAT_OP_ADD: return (estimate){x + y, a.error + b.error};
    case WINGBEAT_OP_SUBTRACT: return (estimate){x - y, a.error + b.error};
    case WINGBEAT_OP_MULTIPLY:
        return (estimate){x * y, a.error * other + b.error * (size + a.error)};
    case WINGBEAT_OP_DIVIDE:
        return (estimate){x / y, b.error < other
                                     ? (a.error + b.error * size / other) / (other - b.error)
                                     : INFINITY};
    case WINGBEAT_OP_COMPLEX: return (estimate){x + y * I, a.error + b.error};
    case WINGBEAT_OP_MASK: {
        const bool kept = creall(y) > 0, unsure = other < b.error;
        return (estimate){kept ? x : 0, unsure ? size + a.error : kept ? a.error : 0};
    }
    case WINGBEAT_OP_NEGATE: return (estimate){-x, a.error};
    case WINGBEAT_OP_CONJUGATE: return (estimate){conjl(x), a.error};
    case WINGBEAT_OP_REAL_PART: return (estimate){creall(x), a.error};
    case WINGBEAT_OP_IMAGINARY_PART: return (estimate){cimagl(x), a.error};
    case WINGBEAT_OP_MAGNITUDE: return (estimate){sqrtl(creall(x * conjl(x))), a.error};
    default: return (estimate){creall(x * conjl(x)), a.error * (2 * size + a.error)};
    }
}

static estimate evaluate(const working *w, const trial_program *program, int64_t at,
                         double rounding) {
    estimate values[WINGBEAT_MAX_INSTRUCTIONS];
    estimate last = {value_of(w->points[at]), w->errors[at]};
    for (int i = 0; i < program->count; i++) {
        const wingbeat_instruction own = program->instructions[i];
        const int arity = operation_arity(own.operation);
        if (own.operation == WINGBEAT_OP_ELEMENT)
            last = (estimate){value_of(w->points[at]), w->errors[at]};
        else if (own.operation == WINGBEAT_OP_OPERAND)
            last = (estimate){value_of(w->operands[own.a][at]), 0};
        else if (own.operation == WINGBEAT_OP_SCALAR)
            last = (estimate){w->trial->scalars[own.a], 0};
        else
            last = operate(own.operation, values[own.a], values[arity == 2 ? own.b : own.a]);
        const double size = size_of(last.value);
        /* Nothing is promised of a value that a float can hardly hold, or of a NaN. */
        last.error += size < LARGEST ? rounding * size + FLT_MIN : INFINITY;
        values[i] = last;
    }
    return last;
}

/* On the elements of a view. No program is one that only rounds. */
static void apply(const working *w, const trial_program *program, view v) {
    static const trial_program identity = {.count = 1};
    const double rounding = ROUNDING * real_epsilon(trial_arithmetic(w->trial));
    v.parts = 1;
    for (cursor c = view_start(&v); !c.done; view_next(&v, &c)) {
        const estimate e = evaluate(w, program->count ? program : &identity, c.point, rounding);
        w->points[c.point][0] = creall(e.value);
        w->points[c.point][1] = cimagl(e.value);
        w->errors[c.point] = e.error;
    }
}

/* Any result may be off by what the plain bound allows the largest, and by what the errors of the
 * input add up to. Those of a load program may all agree; those of a spectrum do not. */
static void transform(const working *w, wingbeat_kind kind, bool inverse, bool independent) {
    trial t = *w->trial;
    t.kind = kind;
    t.precision = trial_arithmetic(&t);
    reference_transform(&t, inverse, w->points);
    const double gain = ldexp(1, kind == WINGBEAT_R2R ? t.rank : kind == WINGBEAT_C2R);
    const double bound = reference_bound(&t);
    const int64_t size = trial_points(&t, t.batch_rank), total = trial_points(&t, 0);
    const bool real = trial_point_parts(&t, OUTPUT) == 1;
    for (int64_t start = 0; start < total; start += size) {
        double peak = 0, sum = 0, squares = 0;
        for (int64_t i = start; i < start + size; i++) {
            peak = fmax(peak, size_of(value_of(w->points[i])));
            sum += w->errors[i];
            squares += w->errors[i] * w->errors[i];
        }
        const double inherited = independent ? fmin(sum, STRAYING * sqrt(squares)) : sum;
        for (int64_t i = start; i < start + size; i++) {
            w->errors[i] = STRAYING * bound * peak + gain * inherited;
            w->points[i][1] = real ? 0 : w->points[i][1];
        }
    }
}

static void filter(const working *w) {
    const trial *t = w->trial;
    const bool real = t->kind == WINGBEAT_FILTER_REAL;
    const trial_program product = {
        4,
        {{.operation = WINGBEAT_OP_ELEMENT},
         {WINGBEAT_OP_OPERAND, .a = t->operand_count},
         {WINGBEAT_OP_CONJUGATE, .a = 1},
         {WINGBEAT_OP_MULTIPLY, 0, w->reverse ? 2 : 1}},
    };
    transform(w, WINGBEAT_C2C, false, false);
    const int64_t n = t->length[trial_axes(t) - 1], total = trial_points(t, 0);
    for (int64_t i = 0; real && i < total; i++)
        if (i % n > n / 2)
            w->points[i][0] = w->points[i][1] = w->errors[i] = 0;
    apply(w, trial_has_spectrum(t) ? &product : &t->programs[TURN_SITE], view_of_spectra(t));
    transform(w, real ? WINGBEAT_C2R : WINGBEAT_C2C, true, true);
}

void fused_reference(const trial *t, bool reverse, point *const *operands, point *points,
                     double *tolerances) {
    const working w = {t, reverse, operands, points, tolerances};
    const int64_t total = trial_points(t, 0);
    memset(tolerances, 0, (size_t)total * sizeof *tolerances);
    apply(&w, &t->programs[INPUT], view_of(t, INPUT, false));
    if (trial_is_filter(t))
        filter(&w);
    else
        transform(&w, t->kind, reverse, false);
    for (int64_t i = 0; t->scale != 0 && i < total; i++) {
        points[i][0] *= t->scale;
        points[i][1] *= t->scale;
        tolerances[i] *= fabs(t->scale);
    }
    apply(&w, &t->programs[OUTPUT], view_of(t, OUTPUT, false));
}

double fused_share(wingbeat_precision stored, double found, long double exact, double tolerance) {
    const bool half = stored == WINGBEAT_F16;
    const double size = fabs((double)exact);
    if (!isfinite(tolerance) || (half && isinf(found) && size + tolerance >= 65504))
        return 0;
    const double off = fabs((double)(found - exact));
    const double rounding = real_epsilon(stored) / 2 * (size + tolerance);
    const double least = half ? 0x1p-25 : stored == WINGBEAT_F64 ? DBL_MIN : FLT_MIN;
    const double excess = off - rounding - least;
    return isnan(off) ? INFINITY : excess > 0 ? excess / tolerance : 0;
}
