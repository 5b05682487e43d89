/* The generator: from the passes of one launch to a kernel in PTX, with a list of its arguments and
 * of the tables that it reads. Like planning, it is a pure function and needs no GPU. */
#ifndef WB_GPU_KERNEL_KERNEL_H
#define WB_GPU_KERNEL_KERNEL_H

#include "gpu/plan/route.h"

/* The entry point of every module. */
#define WB_KERNEL_NAME "wingbeat_fft"

/* A kernel holds each call of a callback in a block of its own, whose first line describes it:
 *
 *     { // callback load f32 2 GUARD DATA OFFSET INFO SHARED X Y
 *
 * That is "load" or "store", the type of a real number, how many of them make an element, and the
 * operands. GUARD is a predicate, and Y the imaginary part; "-" stands for none. Where the guard is
 * false, the block leaves X and Y alone. */
#define WB_CALLBACK_MARK "{ // callback "

/* A kernel's one parameter is an array of 64-bit slots, which every GPU allows 4 KiB. */
#define WB_MAX_SLOTS 512

typedef enum wb_table_kind {
    WB_TABLE_ROOTS,         /* entry i of the row for w^j is exp(-2 pi i j (step i + first) / n) */
    WB_TABLE_CHIRP,         /* entry i is exp(-pi i i^2 / n) */
    WB_TABLE_CHIRP_SPECTRUM /* of the chirp's conjugate, divided by the padded length */
} wb_table_kind;

/* Rows of `count` complex numbers. Only roots have more than one: see wb_twiddle_split. */
typedef struct wb_table {
    wb_table_kind kind;
    bool wide;
    int radix, split;
    int64_t count, n, step, first;
    wb_chirp chirp;
} wb_table;

/* What the host puts in a slot. */
typedef enum wb_slot_kind {
    WB_SLOT_CONSTANT,
    WB_SLOT_TABLE,        /* the address of table number `value` */
    WB_SLOT_START,        /* of a port's chunk: an address, or an offset for a callback */
    WB_SLOT_IMAGINARY,    /* the bytes from a split port's real parts to its imaginary ones */
    WB_SLOT_BUFFER,       /* the pointer that a port's callback gets */
    WB_SLOT_INFO,         /* and its other pointer */
    WB_SLOT_HAS_SHARED,   /* whether callbacks get shared memory */
    WB_SLOT_SIGN,         /* a real: -1 if the input, or the spectrum, is to be conjugated */
    WB_SLOT_SCALE,        /* a real, for the output's real parts */
    WB_SLOT_SIGNED_SCALE, /* and for its imaginary parts */
    WB_SLOT_LIMIT,        /* how much of variable number `value` this launch takes */
    WB_SLOT_COUNTERS,
    WB_SLOT_FIRST_GROUP,
    WB_SLOT_GROUPS
} wb_slot_kind;

typedef struct wb_slot {
    wb_slot_kind kind;
    int16_t pass, port; /* the pass counts from the route's first */
    int32_t name; /* tells constants apart, so that the kernel does not depend on their values */
    int64_t value;
} wb_slot;

typedef struct wb_source {
    wb_text ptx;
    int threads, shared_bytes;        /* callbacks' shared memory comes after these bytes */
    int carveout, least_shared_bytes; /* these hold a multiprocessor to the planned blocks */
    int slot_count, table_count;
    wb_slot slots[WB_MAX_SLOTS];
    wb_table tables[WB_MAX_SLOTS];
} wb_source;

/* What a kernel is generated for: one pass of a segment, or all of them if it is fused. */
typedef struct wb_order {
    const wb_problem *problem;
    const wb_machine *machine;
    const wb_route *route;
    const wb_segment *segment;
    int pass;
    const char *callbacks[2]; /* their symbols, by port; each is an identifier */
} wb_order;

/* The caller frees source->ptx, whatever the result. */
wingbeat_status wb_generate(const wb_order *order, wb_source *source);

/* The blocks that a fused launch needs for so many groups. */
int64_t wb_fused_blocks(const wb_route *route, const wb_segment *segment, int64_t groups);

/* Whether the longer of two tables can stand in for the other. */
bool wb_tables_agree(const wb_table *a, const wb_table *b);

static inline int wb_table_rows(const wb_table *table) {
    return table->kind == WB_TABLE_ROOTS ? wb_twiddle_rows(table->radix, table->split) : 1;
}

/* The power of w in row i of a table of roots. */
static inline int wb_twiddle_power(int i, int split) {
    return i < split - 1 ? i + 1 : (i - split + 2) * split;
}

#endif
