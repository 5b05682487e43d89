/* One table of kernels, for the instruction set and precision that set.c.in names. */
#include "cpu/kernels/conversions.h"
#include "cpu/kernels/cosine.h"
#include "cpu/kernels/maps.h"
#include "cpu/kernels/moves.h"
#include "cpu/kernels/odd.h"
#include "cpu/kernels/primitives.h"
#include "cpu/kernels/products.h"
#include "cpu/kernels/reals.h"
#include "cpu/kernels/roots.h"
#include "cpu/kernels/runs.h"
#include "cpu/kernels/stages.h"

#ifndef IS_FALLBACK
#define IS_FALLBACK 0
#endif

/* Past 16 points, a butterfly spills much unless there are 32 registers. With wide vectors, that of
 * 32 points still pays where it saves a stage. */
#define OFFERED(r) ((r) <= REGISTERS || ((r) == 32 && VECTOR_BYTES > 16))

/* A short line that no codelet takes. A set of two lanes is the one that the planner gives it. */
#define HAS_LONE(r) (LANES == 2 && (r) < 16 && (r) % 4 != 0 && !IS_FALLBACK)

#define BUTTERFLY(r, operations)                                                                   \
    [r] = {OFFERED(r) ? leaf_##r : NULL,                                                           \
           OFFERED(r) ? twiddled_##r : NULL,                                                       \
           OFFERED(r) && (r) >= LANES ? transposing_##r : NULL,                                    \
           OFFERED(r) && (r) >= LANES ? across_##r : NULL,                                         \
           HAS_LONE(r) ? lone_##r : NULL,                                                          \
           operations},

/* They take 40 KB of code, which is spent only on sets that some recent processor runs fastest. */
#if IS_FALLBACK
#define ONE_WAY(name, n, operations)                                                               \
    { 0 }
#else
#define ONE_WAY(name, n, operations)                                                               \
    { one_##name##_##n, (n) >= REALS ? crossed_##name##_##n : NULL, operations }
#endif
#define REAL_BUTTERFLY(n, forward, back)                                                           \
    [n] = {ONE_WAY(from_real, n, forward), ONE_WAY(to_real, n, back)},

#define CODELET_LINE(n1, n2) {n1, n2, FILLS_VECTORS(n1, n2) ? codelet_##n1##_##n2 : NULL},

#define PRIMITIVE(name, ...) primitive_##name,

const wb_kernels SET_TABLE = {
    .name = SET_NAME,
    .lanes = LANES,
    .registers = REGISTERS,
    .slowness = SLOWNESS,
    .point_bytes = POINT_BYTES,
    .vector_bytes = VECTOR_BYTES,
    .butterflies = {EACH_RADIX(BUTTERFLY)},
    .real_butterflies = {EACH_REAL_LENGTH(REAL_BUTTERFLY)},
    .codelets = {EACH_CODELET(CODELET_LINE)},
    .spread_twiddles = spread_twiddles,
    .generic = generic,
    .twiddle_transpose = twiddle_transpose,
    .separate = {separate, combine},
    .unfold = {unfold, refold},
    .matrix_along = {{along_1, along_2, along_3, along_4, along_5, along_6},
                     {paired_along_1, paired_along_2, paired_along_3, paired_along_4,
                      paired_along_5, paired_along_6}},
    .matrix_across = {{columns_4, columns_8, columns_12, columns_16},
                      {paired_columns_4, paired_columns_8, NULL, paired_columns_16}},
    .roots = roots,
    .multiply = multiply,
    .fold = fold,
    .cosine_order = {to_order, from_order},
    .cosine_fold = {to_cosines, from_cosines},
    .run = run,
    .scale = scale,
    .copy = {load_copied, store_copied},
    .transpose = {load_transposed, store_transposed},
    .zip = {load_zipped, store_zipped},
    .convert = {convert_in, convert_out},
    .primitives = {WB_EACH_PRIMITIVE(PRIMITIVE)},
};
