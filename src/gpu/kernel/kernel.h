/* The generator: from the passes of one launch to a kernel in the IR, with a list of its arguments
 * and of the tables that it reads. Like planning, it is a pure function and needs no GPU. */
#ifndef WB_GPU_KERNEL_KERNEL_H
#define WB_GPU_KERNEL_KERNEL_H

#include "base/roots.h"
#include "gpu/plan/route.h"
#include "ir/signature.h"

/* A kernel's one parameter is an array of 64-bit arguments, which every GPU allows 4 KiB. */
#define WB_MAX_ARGUMENTS 512

/* Rows of `count` complex numbers, made from the n-th roots of unity.
 *
 * Without `fill` they are twiddles: entry i of the row for w^j is exp(-2 pi i j (step i +
 * first)/n), and wb_twiddle_split says which rows there are. With it there is one row, which it
 * writes over zeros. If `transformed`, the table is then that row's transform, divided by its
 * length. */
typedef struct wb_table {
    void (*fill)(const struct wb_table *table, const wb_circle *roots, double *values);
    bool transformed, fp64;
    bool indices; /* it keeps only the real parts, as 32-bit integers */
    int radix, split;
    int64_t count, n, step, first;
    wb_embedding embedding; /* if `fill` needs it */
} wb_table;

/* What the host passes to a kernel. */
typedef enum wb_argument_kind {
    WB_ARGUMENT_CONSTANT,
    WB_ARGUMENT_TABLE,      /* the address of table number `value` */
    WB_ARGUMENT_START,      /* of an array's chunk: an address, a callback's offset, or a sample */
    WB_ARGUMENT_IMAGINARY,  /* the bytes from a split port's real parts to its imaginary ones */
    WB_ARGUMENT_BUFFER,     /* the pointer that a port's callback gets */
    WB_ARGUMENT_INFO,       /* and its other pointer */
    WB_ARGUMENT_HAS_SHARED, /* whether callbacks get shared memory */
    WB_ARGUMENT_SIGN,       /* a real: -1 if the input, or the spectrum, is to be conjugated */
    WB_ARGUMENT_SCALE,      /* a real, for the output's real parts */
    WB_ARGUMENT_SIGNED_SCALE, /* and for its imaginary parts */
    WB_ARGUMENT_SCALAR,       /* a real: the call's, of number `value` */
    WB_ARGUMENT_FOLLOWED,     /* whether another launch of this execution comes next */
    WB_ARGUMENT_LIMIT,        /* how much of variable number `value` this launch takes */
    WB_ARGUMENT_COUNTERS,
    WB_ARGUMENT_FIRST_GROUP,
    WB_ARGUMENT_GROUPS
} wb_argument_kind;

typedef struct wb_argument {
    wb_argument_kind kind;
    int16_t pass, array; /* the pass counts from the route's first */
    int32_t name; /* tells constants apart, so that the kernel does not depend on their values */
    int64_t value;
} wb_argument;

typedef struct wb_kernel_code {
    wb_ir ir; /* swept */
    wb_signature signature;
    int least_shared_bytes; /* with the carve-out, holds a multiprocessor to the planned blocks */
    int table_count;
    wb_argument arguments[WB_MAX_ARGUMENTS];
    wb_table tables[WB_MAX_ARGUMENTS];
} wb_kernel_code;

/* What a kernel is generated for: one pass of a segment, or all of them if it is fused. */
typedef struct wb_kernel_spec {
    const wb_problem *problem;
    const wb_machine *machine;
    const wb_route *route;
    const wb_segment *segment;
    int pass;
} wb_kernel_spec;

/* The caller frees code->ir, whatever the result. */
wingbeat_status wb_generate(const wb_kernel_spec *spec, wb_kernel_code *code);

/* The blocks that a fused launch needs for so many groups. */
int64_t wb_fused_blocks(const wb_route *route, const wb_segment *segment, int64_t groups);

/* Whether the longer of two tables can stand in for the other. */
bool wb_tables_agree(const wb_table *a, const wb_table *b);

static inline int wb_table_rows(const wb_table *table) {
    return table->fill ? 1 : wb_twiddle_rows(table->radix, table->split);
}

static inline int wb_entry_bytes(const wb_table *table) {
    return table->indices ? 4 : table->fp64 ? 16 : 8;
}

/* The power of w in row i of a table of roots. */
static inline int wb_twiddle_power(int i, int split) {
    return i < split - 1 ? i + 1 : (i - split + 2) * split;
}

#endif
