/* What the portable part of the back end asks of an instruction set: one table of kernels for each
 * precision.
 *
 * A vector holds `lanes` complex numbers, interleaved as callers store them. Against separate real
 * and imaginary vectors that costs a shuffle for each product with i, but a butterfly needs half
 * the registers, and the same kernel reads the caller's arrays and our own.
 *
 * A buffer holds the points of one line side by side, or else a row for each point, with a lane for
 * each of several lines. Real lines are held in pairs: x[2j] and x[2j + 1] make up point j.
 * A stride is between the points of one line or butterfly, a dist between lines or butterflies, and
 * a pitch between a buffer's rows. They and widths all count bytes. */
#ifndef WB_CPU_KERNELS_H
#define WB_CPU_KERNELS_H

#include "base/status.h"
#include "cpu/dial.h"

#include <stdbool.h>

#define WB_CACHE_LINE 64
#define WB_STRIP WB_CACHE_LINE /* a transposing stage cuts its rows into pieces of this size */

#define WB_CPU_MATRIX_VECTORS 6
#define WB_CPU_MATRIX_ROWS 16

#define WB_CPU_MAX_RADIX 32  /* of a generated butterfly */
#define WB_CPU_MAX_REAL 16   /* of one in real arithmetic */
#define WB_CPU_MAX_PRIME 127 /* of the butterfly for any prime, which sums from a table */
#define WB_CPU_PRIME_PAIRS 4 /* how many pairs of results that butterfly sums at once */

/* Runs `count` butterflies on rows of `width` bytes, which is at least one vector. A width that is
 * no multiple of a vector needs no masks: outside the tile, the last vector moves back to overlap
 * the one before it. Kernels that work along lines take a number of lines for the width. */
typedef struct wb_cpu_stage wb_cpu_stage;
typedef void wb_stage_kernel(const wb_cpu_stage *stage, const char *in, char *out, int64_t width,
                             bool inverse);

struct wb_cpu_stage {
    wb_stage_kernel *run;
    int radix;
    bool reads_tile;
    bool owning; /* it prefetches in order to write, so other cores must give up their copies */
    int64_t count;
    int64_t in_stride, out_stride; /* between the points of a butterfly */
    int64_t in_dist, out_dist;     /* between butterflies */
    int64_t pitch; /* between the rows that a transposing stage writes; a matrix's element */
    int64_t in_ahead, out_ahead; /* if not 0, how far ahead to prefetch */
    const void *twiddles[2];     /* forward and inverse: radix - 1 for each butterfly */
    const int64_t *terms;        /* a matrix's: where in the input each lies */
    const void *roots; /* for the generic butterfly; or a matrix, or a wb_real_butterfly */
};

typedef struct wb_butterfly {
    wb_stage_kernel *leaf;     /* no twiddles */
    wb_stage_kernel *twiddled; /* twiddles each result, and writes to the tile */
    /* The first stage within a single line, whose `count` butterflies lie side by side in the
     * lanes. It twiddles, then transposes: each butterfly's results become one row of the tile,
     * whose strips are `out_stride` apart.
     * Its width is a number of lines, and its dists are between them. */
    wb_stage_kernel *transposing;
    /* The whole of some contiguous lines, called likewise. It transposes them into the lanes. */
    wb_stage_kernel *across;
    wb_stage_kernel *lone; /* if not null, the same for just one line, with nothing to set up */
    int operations;
} wb_butterfly;

/* All of an R2C or of a C2R, called as a transposing stage is. */
typedef struct wb_real_butterfly {
    wb_stage_kernel *one;     /* one line, with any strides */
    wb_stage_kernel *crossed; /* contiguous lines, 2 `lanes` at a time; null if they are shorter */
    int operations;
} wb_real_butterfly;

/* All of a line of n1 n2 points in straight-line code, called as a transposing stage is. Its
 * twiddles hold each part twice, so that they need no shuffle. */
typedef struct wb_codelet {
    int n1, n2;
    wb_stage_kernel *run; /* null if the two do not fill whole vectors */
} wb_codelet;

#define WB_CPU_CODELETS 14
#define WB_CPU_LONGEST_CODELET 256 /* and all are multiples of 4 */

/* The middle of a long transform. Point k of column m = WB_FINE_PERIOD a + b is multiplied by
 * coarse[a][k] fine[k][b], and the column becomes row m of the output. The fine table has a spare
 * vector in each row, for a vector that starts within one period and ends in the next. */
#define WB_FINE_PERIOD 16
#define WB_FINE_COLUMNS(lanes) (WB_FINE_PERIOD + (lanes))

typedef struct wb_twiddling {
    int64_t n, out_stride;
    int64_t ahead;       /* if not 0, how far ahead to prefetch the output */
    const int64_t *rows; /* where the tile holds each point */
    const char *fine, *coarse;
} wb_twiddling;

/* The middle array of a real line of odd length: n2 rows, each with `kept` bins of one column. */
typedef struct wb_odd_middle {
    int64_t kept, n2, pitch;
    const int64_t *rows; /* where the tile holds each bin, and then its mirror image */
    const char *fine;
} wb_odd_middle;

/* Real number to + j to_stride becomes factor times real number from + j from_stride, for j <
 * count. A factor of 0 reads nothing. */
typedef struct wb_run {
    int64_t to, to_stride, from, from_stride, count;
    int factor;
} wb_run;

/* For a cosine or sine transform of 2 `half` reals. `folds` is the table of a fold, and `rotations`
 * has a phase for each bin up to `half`. */
typedef struct wb_cosine {
    int64_t half, pitch;
    bool sine;
    const char *folds, *rotations;
} wb_cosine;

typedef void wb_cosine_sweep(const wb_cosine *cosine, const char *in, char *out, int64_t begin,
                             int64_t end);

/* Between a buffer and `lines` lines of the caller's, each of `count` real numbers. */
typedef struct wb_move {
    char *buffer;
    int64_t pitch, lines, count;
    char *data, *second;
    int64_t stride;
} wb_move;

typedef void wb_mover(const wb_move *move);

/* Rows of contiguous elements. */
typedef struct wb_rows {
    char *data;
    int64_t stride;
} wb_rows;

/* What pointwise programs are made of: each with the parts of its result and of its two arguments.
 * Those up to NEGATIVE serve complex values too. */
// clang-format off
#define WB_EACH_PRIMITIVE(X) \
    X(SUM, 1, 1, 1) \
    X(DIFFERENCE, 1, 1, 1) \
    X(NEGATIVE, 1, 1, 0) \
    X(PRODUCT, 1, 1, 1) \
    X(QUOTIENT, 1, 1, 1) \
    X(MASKED, 1, 1, 1) \
    X(MIXED_MASKED, 2, 2, 1) \
    X(ABSOLUTE, 1, 1, 0) \
    X(JOINED, 2, 1, 1) \
    X(PROMOTED, 2, 1, 0) \
    X(REAL_PART, 1, 2, 0) \
    X(IMAGINARY_PART, 1, 2, 0) \
    X(MAGNITUDE, 1, 2, 0) \
    X(SQUARED_MAGNITUDE, 1, 2, 0) \
    X(CONJUGATE, 2, 2, 0) \
    X(MIXED_PRODUCT, 2, 2, 1) \
    X(MIXED_QUOTIENT, 2, 2, 1) \
    X(COMPLEX_PRODUCT, 2, 2, 2) \
    X(CONJUGATE_PRODUCT, 2, 2, 2) \
    X(COMPLEX_QUOTIENT, 2, 2, 2)
// clang-format on

#define WB_NAME_PRIMITIVE(name, ...) WB_##name,
typedef enum wb_primitive { WB_EACH_PRIMITIVE(WB_NAME_PRIMITIVE) WB_PRIMITIVES } wb_primitive;

enum { WB_CONJUGATE_BEFORE = 1, WB_CONJUGATE_AFTER = 2 };

typedef struct wb_kernels {
    const char *name;
    int lanes, registers;
    int point_bytes, vector_bytes;
    double slowness; /* the time of an operation, relative to the other sets */
    wb_butterfly butterflies[WB_CPU_MAX_RADIX + 1];             /* null where there is none */
    wb_real_butterfly real_butterflies[WB_CPU_MAX_REAL + 1][2]; /* forward, then back */
    wb_codelet codelets[WB_CPU_CODELETS];
    /* Turns so many vectors of twiddles, in place, into a codelet's: forward, then inverse. */
    void (*spread_twiddles)(char *table, int64_t vectors);
    wb_stage_kernel *generic;
    void (*twiddle_transpose)(const wb_twiddling *twiddling, const char *tile, int64_t first_column,
                              char *out, int64_t width, bool inverse);

    /* Forward, then back: from one vector of a tile to the middle array, and from that to some rows
     * of the spectrum. */
    void (*separate[2])(const wb_odd_middle *layout, char *tile, const char *coarse, char *middle);
    void (*unfold[2])(const wb_odd_middle *layout, char *middle, char *spectrum, int64_t begin,
                      int64_t end);

    /* Products with a matrix of `radix` terms and `count` results, all real, which is the roots.
     * Along lines: by the vectors of results, and called as a transposing stage is. Across real
     * lines: by the fours of results, at any width. Each has terms one by one, then in pairs. */
    wb_stage_kernel *matrix_along[2][WB_CPU_MATRIX_VECTORS],
        *matrix_across[2][WB_CPU_MATRIX_ROWS / 4];

    /* The points with these exponents. `count` is rounded up to WB_ROOTS_AT_ONCE. */
    void (*roots)(const wb_dial *dial, const double *exponents, int64_t count, char *out);

    /* Maps from buffer to buffer. A pitch of one point means a single line. */
    void (*multiply)(const char *in, char *out, const char *table, int64_t count, int64_t pitch,
                     int conjugate);
    /* Between the spectrum of 2 `half` reals and that of their pairs, for bins k and half - k with
     * begin < k <= end. A single line needs a whole vector of them. */
    void (*fold)(const char *in, char *out, const char *table, int64_t half, int64_t begin,
                 int64_t end, int64_t pitch, bool inverse);
    /* What comes before and after the complex transform in type II, then their inverses for type
     * III. They are cut as a fold is, but a single line needs two whole vectors. */
    wb_cosine_sweep *cosine_order[2], *cosine_fold[2];
    /* A run that rises through the output, or a pair that fill the two parts of the same points.
     * The input's strides are 1 or 2, either way. */
    void (*run)(const char *in, char *out, const wb_run *runs, bool paired, int64_t pitch);
    void (*scale)(char *data, int64_t stride, int64_t rows, int64_t width, double factor);

    /* Loads, then stores. A load fills the rest of its last vector with zeros. */
    wb_mover *copy[2];      /* complex lines side by side, with `stride` between points */
    wb_mover *transpose[2]; /* contiguous lines, with `stride` between them */
    wb_mover *zip[2];       /* as copy, with the two halves of a point at data and second */
    /* Of real numbers that are stored in any precision but the kernels' own. */
    void (*convert[2])(void *ours, void *theirs, int64_t count, wingbeat_precision stored);

    /* The result, then the two arguments. It may lie where one of as many parts does. */
    void (*primitives[WB_PRIMITIVES])(const wb_rows rows[3], int64_t height, int64_t count);
} wb_kernels;

#define WB_CPU_MAX_SETS 3

/* The sets that were built, that this processor runs and that WINGBEAT_CPU_ISA allows, widest
 * first. There is always one. */
int wb_usable_kernels(bool doubles, const wb_kernels *sets[WB_CPU_MAX_SETS]);

#endif
