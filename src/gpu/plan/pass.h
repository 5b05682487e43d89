/* The one kind of pass: each block loads a tile, transforms it in stages, and stores it.
 *
 * A transformed length is a product of radices r1 r2 ... rs, and an index along it is a list of
 * digits. In time the first digit is the most significant, and in frequency the least:
 *
 *     j = j1 (r2 ... rs) + ... + js         k = k1 + r1 k2 + r1 r2 k3 + ...
 *
 * The stages are those of Cooley and Tukey (1965), decimated in time.
 *
 * A forward stage turns digit i from j into k: with K the frequency that digits 1 to i - 1 spell,
 * it multiplies by exp(-2 pi i j K / (r1 ... ri)) and does a butterfly. A backward stage undoes
 * that. Every butterfly writes where it read, so a tile keeps one layout in shared memory and a
 * stage costs one barrier. Digit reversal costs nothing: it is the order in which the last stage
 * deals its butterflies to threads.
 *
 * A length that is too long for a tile is the same list of digits, cut between passes. Real data
 * needs only k1 <= r1/2, since the other bins mirror those: the first digit is then a half digit.
 * Unlike packing pairs of reals into a complex number, this works for odd lengths, needs no step
 * that joins bins k and n - k, and never mixes two rows. */
#ifndef WB_GPU_PLAN_PASS_H
#define WB_GPU_PLAN_PASS_H

#include "problem/problem.h"

/* A problem's axes, then its loops. */
#define WB_MAX_VARIABLES (WINGBEAT_MAX_RANK + WINGBEAT_MAX_BATCH_RANK)
#define WB_MAX_PARTS 4 /* passes between which one length is cut */
#define WB_MAX_DIMS (WB_MAX_VARIABLES + WB_MAX_PARTS - 1)
#define WB_MAX_TILE_RANK 4
#define WB_MAX_DIGITS 14
#define WB_MAX_STAGES (2 * WB_MAX_DIGITS + 1)

typedef enum wb_flow {
    WB_FORWARD,  /* from time to frequency */
    WB_BACKWARD, /* from frequency to time: the inverse transform */
    WB_ROUND     /* forward, a pointwise program at the turn, and backward */
} wb_flow;

/* The ports, where a tile meets memory. Each may have the problem's program of the same number. */
enum {
    WB_SOURCE = WB_LOAD_PROGRAM,
    WB_TARGET = WB_STORE_PROGRAM,
    WB_TURN = WB_TURN_PROGRAM,
    WB_PORTS
};

/* What a pass finds by strides: the source's array, the target's, the number of a framed input's
 * sample, and the operands. */
enum {
    WB_SAMPLES = 2,
    WB_FIRST_OPERAND,
    WB_PASS_ARRAYS = WB_FIRST_OPERAND + WINGBEAT_MAX_OPERANDS
};

typedef enum wb_buffer {
    WB_BUFFER_NONE,
    WB_BUFFER_INPUT,
    WB_BUFFER_OUTPUT,
    WB_BUFFER_WORK,   /* in the work area, between segments */
    WB_BUFFER_SCRATCH /* in the work area, within a segment */
} wb_buffer;

/* An array in global memory. */
typedef struct wb_array {
    wb_buffer buffer;
    wingbeat_precision precision;
    bool real, split, callback;
    bool of_caller; /* the call's direction, scale and programs apply here */
    int64_t strides[WB_MAX_VARIABLES];
} wb_array;

/* What stands between memory and the transform along dim 0. */
typedef struct wb_map {
    int64_t n;               /* the length of the transform, before any embedding */
    bool half;               /* memory has only bins 0 to n/2 */
    bool conjugate;          /* makes an inverse transform of a forward one */
    bool embedded, permuted; /* the pass's embedding maps this port, and moves its points */
    int64_t bound;           /* if not 0, the length is an argument, and no index is as high */
    wingbeat_r2r r2r;        /* if not 0, reorder and rotate as this kind needs */
    int64_t points;          /* the length of the R2R transform */
} wb_map;

/* The first `outputs` bins of a transform of length n, from its first `inputs` points, done as a
 * cyclic convolution of length `padded`. The algorithm, if there is one, says how. */
typedef struct wb_embedding {
    const struct wb_algorithm *algorithm;
    int64_t n, inputs, outputs, padded;
} wb_embedding;

typedef struct wb_port {
    wb_array array; /* the turn has none, and takes the strides of its largest operand */
    wb_map map;
    bool cached;     /* the neighbouring pass leaves or finds this data in L2 */
    unsigned arrays; /* as bits: the further ones that are read here, at the port's indices */
    int arithmetic;  /* of its program and its frames, for each point */
} wb_port;

/* How a dim reaches a port. With a weight, weight times the coordinate adds to an index that goes
 * through the map and the window before it meets a stride: the dim's own index if it is
 * transformed, else that of dim 0, of whose length it is then another part. */
typedef struct wb_link {
    int64_t stride, weight;
    int64_t first, count; /* the window, unless count is 0 */
    int64_t least, most;  /* all that the kernel knows of the count; the rest is an argument */
    int64_t period;       /* the length around which the window wraps, if it does */
    bool fixed;           /* the kernel is compiled for this stride */
    /* If not 0, index i lies at (i - c) skew modulo n, c being the first looped dim's coordinate.
     */
    int64_t skew;
} wb_link;

typedef struct wb_dim {
    int64_t n;
    int variable;   /* if it is taken in chunks, of which the last may be shorter than n; else -1 */
    int64_t done;   /* the weight of this dim in K, if it is a part that stands in frequency */
    int64_t repeat; /* if a part has taken in a loop, so many points share each coordinate */
    bool of_axis;   /* and not of the batch */
    wb_link links[WB_PORTS];
    int64_t strides[WB_PASS_ARRAYS]; /* of the further arrays, which share a port's weights */
} wb_dim;

/* ---- How a block does its share -------------------------------------------------------------- */

/* A digit of a transformed dim, or the block's stretch of a dim that is only looped over. */
typedef struct wb_digit {
    int dim;
    int radix;           /* 1 if the dim is not transformed */
    int extent;          /* radix/2 + 1 for a half digit */
    int time, frequency; /* its weights */
    int stride;          /* in shared memory, in complex numbers */
} wb_digit;

#define WB_COPY (-1)

typedef struct wb_stage {
    int8_t digit; /* or WB_COPY: a stage that only lets global memory be crossed in order */
    int8_t flow;
    int8_t port; /* whose order of digits the threads follow */
} wb_stage;

typedef struct wb_tile {
    int digit_count, stage_count;
    wb_digit digits[WB_MAX_DIGITS];
    wb_stage stages[WB_MAX_STAGES];
    int8_t orders[WB_PORTS][WB_MAX_DIGITS]; /* the digits, by rising stride in each port */
    /* The blocks of a cluster may share a tile. Each then holds a stretch of the values of one
     * digit, and only the stage of that digit, which is the first or the last, reaches into other
     * blocks. It is the digit nearest to time or, since a half digit cannot be shared out evenly,
     * for real data the one nearest to frequency. */
    int cluster, cluster_digit; /* how many blocks, and that digit if they are several */
    int threads;
    int held; /* complex numbers that a thread may load before it computes */
    int shared_bytes;
    bool prefetches; /* the source of a block that starts a little later, into L2 */
} wb_tile;

/* How the blocks of a launch find their tiles. It holds for every batch that shares the kernel. */
typedef struct wb_tiling {
    int8_t order[WB_MAX_DIMS]; /* the looped dims, fastest first */
    int moving;                /* the first so many of them may have several tiles */
    unsigned ragged;           /* as bits: the dims whose last tile may reach past the end */
    bool one_wave;             /* the kernel is set up for a launch whose blocks all run at once */
    bool cached;               /* and for a source that L2 keeps */
} wb_tiling;

typedef struct wb_pass {
    wb_flow flow;
    bool fp64;              /* else it is computed in fp32 */
    bool real;              /* dim 0 starts with a half digit */
    int rank, dim_count;    /* the first `rank` dims are transformed */
    int64_t done;           /* the product of the parts of dim 0's length that stand in frequency */
    int64_t half_radix;     /* the first of those parts, if it is a half digit */
    wb_embedding embedding; /* if the pass is a part of one */
    /* A filter's program acts on what is stored, since an embedding may need the turn. */
    bool late_turn;
    wb_port ports[WB_PORTS];
    int bytes[WB_PASS_ARRAYS]; /* of an element of each operand */
    double turn_bytes;         /* of the operands that one transform reads at the turn */
    unsigned large;            /* as bits: the operands that L2 will not keep */
    wb_dim dims[WB_MAX_DIMS];
    wb_tile tile;
    wb_tiling tiling;
} wb_pass;

static inline int wb_complex_bytes(const wb_pass *pass) { return pass->fp64 ? 16 : 8; }

/* The bytes of what an array's strides count. */
static inline int wb_element_bytes(const wb_array *array) {
    return wb_real_bytes(array->precision) * (array->real || array->split ? 1 : 2);
}

/* Whether a pass has one of the arrays. */
static inline bool wb_has_array(const wb_pass *pass, int array) {
    const wb_port *ports = pass->ports;
    return array < WB_SAMPLES ||
           (ports[WB_SOURCE].arrays | ports[WB_TARGET].arrays | ports[WB_TURN].arrays) >> array & 1;
}

static inline bool wb_is_scratch(const wb_pass *pass, int array) {
    return array < WB_SAMPLES && pass->ports[array].array.buffer == WB_BUFFER_SCRATCH;
}

/* The port at whose indices an array is found. */
static inline int wb_port_of(const wb_pass *pass, int array) {
    int port = array < WB_SAMPLES ? array : WB_SOURCE;
    while (array >= WB_SAMPLES && !(pass->ports[port].arrays >> array & 1))
        port++;
    return port;
}

static inline int64_t wb_dim_stride(const wb_dim *dim, int array) {
    return array < WB_SAMPLES ? dim->links[array].stride : dim->strides[array];
}

static inline const wb_axis *wb_variable(const wb_problem *p, int variable) {
    return variable < p->rank ? &p->axes[variable] : &p->loops[variable - p->rank];
}

static inline int wb_variable_count(const wb_problem *p) { return p->rank + p->loop_rank; }

/* An array's stride along one of the problem's variables. */
int64_t wb_variable_stride(const wb_problem *problem, const wb_pass *pass, int array, int variable);

/* Whether a port's data stands in time, as opposed to frequency. */
static inline bool wb_in_time(const wb_pass *pass, int port) {
    return port != WB_TURN && pass->flow != (port == WB_SOURCE ? WB_BACKWARD : WB_FORWARD);
}

/* Whether the transform takes a port's even points first, and then its odd ones backwards. */
bool wb_is_shuffled(const wb_pass *pass, int port);

/* Whether a copy crosses a port in order, by undoing a shuffle, a permutation or a folding. */
bool wb_copies_in_order(const wb_pass *pass, int port);

static inline bool wb_spans_cluster(const wb_tile *tile, int digit) {
    return tile->cluster > 1 && digit == tile->cluster_digit;
}

/* The port at which each block of a cluster has only its own stretch of the cluster's digit. */
static inline int wb_divided_port(const wb_pass *pass) {
    return pass->flow == WB_FORWARD || pass->real ? WB_TARGET : WB_SOURCE;
}

/* How many of a digit's values one block holds. */
static inline int wb_held_extent(const wb_tile *tile, int digit) {
    return tile->digits[digit].extent / (wb_spans_cluster(tile, digit) ? tile->cluster : 1);
}

/* The largest prime whose butterfly fits in the registers of one thread, or of a pair of them. */
static inline int wb_largest_prime_radix(bool fp64, bool paired) {
    return paired ? (fp64 ? 83 : 157) : (fp64 ? 43 : 79);
}

/* Whether two threads share each butterfly of a digit, or of WB_COPY: see gpu/kernel/pairs.c. A
 * half digit has no more values than one of them would. */
static inline bool wb_is_paired(const wb_pass *pass, const wb_tile *tile, int digit) {
    return digit >= (pass->real ? 1 : 0) &&
           tile->digits[digit].radix > wb_largest_prime_radix(pass->fp64, false);
}

/* How many values a digit takes among the threads of a stage, and the butterflies of one block. A
 * paired one counts twice. */
int wb_digit_range(const wb_pass *pass, const wb_tile *tile, int stage, int digit);
int wb_butterfly_count(const wb_pass *pass, const wb_tile *tile, int stage);

/* The signed step in elements that a digit makes in a port. */
int64_t wb_digit_step(const wb_pass *pass, const wb_digit *digit, int port);

/* How much of a dim one block takes, and how many blocks the whole pass has. */
int64_t wb_tile_width(const wb_pass *pass, const wb_tile *tile, int dim);
int64_t wb_tile_count(const wb_pass *pass, const wb_tile *tile);

/* A tile's source as equal runs of bytes, `step` apart, and at most one for each thread. There are
 * none if it has another form. In runs.c. */
typedef struct wb_runs {
    int64_t count, bytes, step;
} wb_runs;

wb_runs wb_runs_of(const wb_pass *pass, const wb_tile *tile);

/* A stage loads the twiddles w^1 to w^(s - 1) and w^s, w^2s, ..., and finds each other one as the
 * product of two. This gives s, which is the radix when all are loaded. */
int wb_twiddle_split(const wb_pass *pass, const wb_digit *digit);
static inline int wb_twiddle_rows(int radix, int split) { return split - 1 + (radix - 1) / split; }

/* The number of values that K takes before a digit; with 1 there are no twiddles. */
static inline int64_t wb_done_before(const wb_pass *pass, const wb_digit *digit) {
    return digit->frequency * (digit->dim == 0 ? pass->done : 1);
}

#endif
