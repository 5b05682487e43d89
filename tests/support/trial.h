/* A trial is one problem, with everything about how it is run. It holds no pointer, so it can be
 * copied, and its text says all of it, so any failure can be run again from one line. */
#ifndef TESTS_SUPPORT_TRIAL_H
#define TESTS_SUPPORT_TRIAL_H

#include "support/rng.h"
#include "wingbeat.h"

#include <stdarg.h>

#define TRIAL_MAX_AXES (WINGBEAT_MAX_BATCH_RANK + WINGBEAT_MAX_RANK)
#define TRIAL_TEXT_BYTES 4096

/* A program stands at either side, or at a filter's turn. */
enum { INPUT, OUTPUT, SIDES, TURN_SITE = SIDES, SITES };

typedef enum placement { OUT_OF_PLACE, IN_PLACE, BOTH_PLACEMENTS } placement;

typedef struct trial_program {
    int count;
    wingbeat_instruction instructions[WINGBEAT_MAX_INSTRUCTIONS];
} trial_program;

typedef struct trial_operand {
    wingbeat_type type;
    bool strided, batch_strided; /* otherwise it is packed, or shared by the batch */
    int64_t stride[TRIAL_MAX_AXES];
} trial_operand;

/* Every array lists the batch axes first, then the transformed ones. */
typedef struct trial {
    wingbeat_kind kind;
    wingbeat_precision precision;
    wingbeat_device device;
    placement placement;
    int batch_rank, rank;
    int64_t length[TRIAL_MAX_AXES];
    bool strided[SIDES]; /* otherwise the library is left to work out the packed strides */
    int64_t stride[SIDES][TRIAL_MAX_AXES];
    int64_t offset[SIDES]; /* elements from an aligned address to the lowest one */
    int64_t first[SIDES][TRIAL_MAX_AXES], count[SIDES][TRIAL_MAX_AXES]; /* windows; 0 for none */
    wingbeat_r2r r2r[TRIAL_MAX_AXES];
    int64_t spectrum_stride[WINGBEAT_MAX_BATCH_RANK];
    int64_t flags, threads;
    double scale;
    wingbeat_type type[SIDES];
    trial_program programs[SITES];
    int operand_count;
    trial_operand operands[WINGBEAT_MAX_OPERANDS];
    double scalars[WINGBEAT_MAX_SCALARS];
    wingbeat_frames frames; /* none if its size is 0 */
} trial;

static inline int trial_axes(const trial *t) { return t->batch_rank + t->rank; }

static inline bool trial_is_filter(const trial *t) {
    return t->kind == WINGBEAT_FILTER || t->kind == WINGBEAT_FILTER_REAL;
}

static inline bool trial_has_spectrum(const trial *t) {
    return trial_is_filter(t) && t->programs[TURN_SITE].count == 0;
}

/* Whether it has a program or a type of its own. */
static inline bool trial_is_fused(const trial *t) {
    return t->type[INPUT] || t->type[OUTPUT] || t->programs[INPUT].count ||
           t->programs[OUTPUT].count || t->programs[TURN_SITE].count;
}

static inline wingbeat_precision trial_arithmetic(const trial *t) {
    return t->precision == WINGBEAT_F64 ? WINGBEAT_F64 : WINGBEAT_F32;
}

/* These two take any type but the default. */
static inline int type_parts(wingbeat_type type) { return type < WINGBEAT_COMPLEX_F32 ? 1 : 2; }

static inline wingbeat_precision type_precision(wingbeat_type type) {
    return (wingbeat_precision)((type - WINGBEAT_REAL_F32) % 4);
}

static inline wingbeat_type type_of(int parts, wingbeat_precision precision) {
    return (wingbeat_type)((parts == 1 ? WINGBEAT_REAL_F32 : WINGBEAT_COMPLEX_F32) + precision);
}

static inline int operation_arity(wingbeat_operation operation) {
    return operation <= WINGBEAT_OP_SCALAR ? 0 : operation <= WINGBEAT_OP_MASK ? 2 : 1;
}

static inline bool trial_is_split(const trial *t, int side) {
    return t->flags & (side == INPUT ? WINGBEAT_SPLIT_INPUT : WINGBEAT_SPLIT_OUTPUT);
}

/* Whether a window leaves out some of a side. */
bool trial_is_windowed(const trial *t, int side);

/* The complex elements in one spectrum of a filter. */
int64_t trial_spectrum_count(const trial *t);

/* The product of the lengths from axis `first` on. */
int64_t trial_points(const trial *t, int first);

/* The real numbers, 1 or 2, in a point of the transform at a site, and in an element of a side. */
int trial_point_parts(const trial *t, int site);
int trial_parts(const trial *t, int side);

/* What an array holds, with the default filled in. */
wingbeat_type trial_type(const trial *t, int side);
wingbeat_type trial_operand_type(const trial *t, int operand);

/* The site whose program reads an operand. */
int trial_reader(const trial *t, int operand);

/* Along an axis: the points at a site, the first of them that has an element, and how many have. */
int64_t trial_length(const trial *t, int site, int axis);
int64_t trial_first(const trial *t, int site, int axis);
int64_t trial_count(const trial *t, int site, int axis);

/* The elements that lie in memory, which for frames are those of the signal. */
int64_t trial_stored_count(const trial *t, int side, int axis);

/* The strides that a side really has, packed ones included. */
void trial_strides(const trial *t, int side, bool in_place, int64_t strides[TRIAL_MAX_AXES]);

/* The result points into the trial. Its list of operands lasts until the thread's next call. */
wingbeat_problem trial_problem(const trial *t);

/* The text is `kind precision shape batch [layout] [option=value...]`, as in
 *
 *     r2c f32 1080x1920 32 inplace
 *     c2c f64 16 2x3 in=-48,16,1 out=1,2,6 offset=0,1 scale=0.5 flags=2 threads=3
 *     dct2,dst1 f32 8x9 - in_first=0,2 in_count=8,4 out_first=1,1
 *     rfilter f32 100 3 spectra=51
 *     r2c f32 64 9 out_type=rf16 load=x,o0,mul:0:1 operand=rf32 store=x,abs2:0,s0,add:1:2
 *         scalars=0.5 frames=reflect,0,0,130,-32,16
 *
 * Strides list the batch axes first; windows, the transformed axes alone. A type is r or c and a
 * precision. An operand is type/strides/batch strides, of which any may be left empty. Frames are
 * edge, axis, batch axis, length, start and hop.
 * A layout is columns, transposed, inplace, or both: one plan run in each placement. A batch of -
 * has no axes. */
bool trial_parse(const char *text, trial *t);
/* The same from a format, for a device. It prints a text that is no case. */
bool trial_format(trial *t, wingbeat_device device, const char *format, va_list arguments);
void trial_print(const trial *t, char text[TRIAL_TEXT_BYTES]);

/* A name's place in a list that ends in a null pointer, or -1. */
int name_index(const char *const *names, const char *name);

/* A length from 1 to `most`: as likely short as long, and smooth, prime or anything. */
int64_t random_length(rng *r, int64_t most);

/* A valid problem of that kind and precision with at most `points` points, and all else random.
 * Only an `elaborate` one may have windows or split arrays. */
trial random_trial(rng *r, wingbeat_kind kind, wingbeat_precision precision, int64_t points,
                   bool elaborate);

/* The same with random programs, operands, types, frames and windows that wrap. */
trial random_fused_trial(rng *r, wingbeat_kind kind, wingbeat_precision precision, int64_t points);

/* Gives a trial those too, but keeps its lengths, and takes it out of place. */
void fuse_at_random(rng *r, trial *t);

/* Adds those types and programs, with operands whose layout is left to the caller. */
void choose_programs(rng *r, trial *t);

int64_t largest_factor(int64_t n);

#endif
