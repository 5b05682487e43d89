/* What the parts of the generator share while they build one kernel. */
#ifndef WB_GPU_KERNEL_BUILDER_H
#define WB_GPU_KERNEL_BUILDER_H

#include "gpu/kernel/index.h"
#include "gpu/kernel/kernel.h"
#include "ir/butterfly.h"

/* The tile that a block has. */
typedef struct wb_block {
    /* As WB_ARGUMENT_START, moved on by the dims that have no weight. */
    wb_value starts[WB_PASS_ARRAYS];
    wb_index origins[WB_MAX_DIMS];   /* of the dims that have one */
    wb_value remaining[WB_MAX_DIMS]; /* from the origin to the end, if the tile may reach past it */
    wb_space spaces[WB_PORTS];
    wb_index member; /* its number in its cluster */
    /* In the first phase of a launch with a ring, nothing may be stored until the counter
     * `slot_free` has reached `slot_readers`. The last phase signals `slot_read` as soon as it has
     * its whole source. The other two values say which thread does so. */
    wb_value slot_free, slot_readers, slot_waiter;
    wb_value slot_read, slot_signaller;
    wb_node prefetch; /* if the tile prefetches, to follow its own loads */
} wb_block;

typedef struct wb_builder {
    const wb_kernel_spec *spec;
    wb_kernel_code *code;
    wb_ir *ir;
    wb_type real;
    bool out_of_arguments;
    int pass_number;
    const wb_pass *pass;
    wb_block block;
    /* Tables have an argument for each leg of a round trip. Were the driver's compiler to see that
     * the way back reads what the way there did, it would keep it all in registers, and spill. */
    bool returning;
} wb_builder;

/* A point of the tile. */
typedef struct wb_site {
    wb_index digits[WB_MAX_DIGITS];
    wb_index held;    /* the cluster's digit, counted within the block that holds the point */
    wb_value present; /* false where the tile reaches past the data */
    bool located;     /* a copy has found it from `point`, its index along dim 0 in memory */
    wb_index point;
} wb_site;

/* A point of a port: its index along each transformed dim, and whether to touch it. */
typedef struct wb_place {
    const wb_site *site;
    int port;
    wb_index along[WB_MAX_TILE_RANK];
    wb_value guard;
} wb_place;

/* ---- arguments.c: arguments and tables ------------------------------------------------------- */

/* Names of constants. Each has room for the number of a dim or a loop to be added. */
enum {
    WB_NAME_LENGTH = 0,
    WB_NAME_STRIDE = 1 << 8,
    WB_NAME_EXTENT = 2 << 8,
    WB_NAME_GROUP_STRIDE = 3 << 8,
    WB_NAME_TILE_STRIDE = 4 << 8,
    WB_NAME_TILES = 5 << 8,
    WB_NAME_CHUNKS = 8 << 8,
    WB_NAME_COUNT = 11 << 8,
    WB_NAME_WHOLE_TILES = 12 << 8,
    WB_NAME_LAST_TILE = 13 << 8,
    WB_NAME_RUNS = 14 << 8,
    WB_NAME_NEXT = 1 << 8 /* a divisor, as the numbers of tiles and chunks are, takes three names
                             this far apart */
};

/* The array is -1 for what belongs to none. */
wb_value wb_read_argument(wb_builder *b, wb_type type, wb_argument_kind kind, int array,
                          int64_t value);
wb_value wb_constant(wb_builder *b, wb_type type, int array, int name, int64_t value);

/* A constant in 64 bits, for which multiplying is cheap if the kernel sees that it fits in 32. */
wb_value wb_wide_constant(wb_builder *b, int array, int name, int64_t value);

/* Entry i of a row. The table is made as long as the range of i. */
wb_complex wb_look_up(wb_builder *b, wb_table table, int row, wb_index i);

/* The same for a table of indices. */
wb_value wb_look_up_index(wb_builder *b, wb_table table, wb_index i);

/* The same for a table of roots, which is kept as two short ones if it would be long. */
wb_complex wb_look_up_root(wb_builder *b, wb_table table, int row, wb_index i);

/* ---- access.c: global memory ----------------------------------------------------------------- */

/* By how much an element moves an array's address: its bytes, or 1 for a callback or a sample. */
int wb_address_unit(const wb_pass *pass, int array);

/* Where a site lies along a dim that is a part of dim 0's length. */
wb_index wb_coordinate(wb_builder *b, const wb_site *site, int dim);
wb_place wb_place_of(wb_builder *b, const wb_site *site, int port);

/* One element of the source or the target, after or before all that the caller asks of it. */
wb_complex wb_read(wb_builder *b, wb_place place);
void wb_write(wb_builder *b, wb_place place, wb_complex z);

wb_complex wb_read_operand(wb_builder *b, const wb_place *place, int operand);

/* ---- pointwise.c ----------------------------------------------------------------------------- */

/* Applies the program of the place's port to z. Where `upright` is false, z and the result are the
 * conjugates of the program's element and of its value. */
wb_complex wb_run_program(wb_builder *b, const wb_place *place, wb_value upright, wb_complex z);

/* ---- maps.c: between memory and the transform ------------------------------------------------ */

wb_complex wb_load(wb_builder *b, const wb_site *site);
void wb_store(wb_builder *b, const wb_site *site, wb_complex z);

/* The same for a point of the transform itself, whatever holds it in an embedding. */
wb_complex wb_load_point(wb_builder *b, wb_place place);
void wb_store_point(wb_builder *b, wb_place place, wb_complex z);

/* A bin, after what the pass does to it at the turn. */
wb_complex wb_turn(wb_builder *b, const wb_site *site, wb_complex z);

/* ---- cosine.c: the maps of the R2R kinds, for a transform of length n ------------------------ */

wb_complex wb_read_r2r(wb_builder *b, wb_place place, wb_index n);
void wb_write_r2r(wb_builder *b, wb_place place, wb_index n, wb_complex z);

/* ---- pairs.c: a butterfly in two threads, of which `part` is 0 or 1 ------------------------- */

/* As wb_load, but a line that is not present gives a copy of one that is. */
wb_complex wb_load_for_pair(wb_builder *b, const wb_site *site);

/* Reduces the p inputs to as many reals, in the real parts of x. */
void wb_begin_part(wb_ir *ir, wb_complex *x, int p, wb_index part);

/* Turns those into this thread's part of each output. */
void wb_finish_part(wb_ir *ir, wb_complex *x, int p, wb_flow flow);

/* ---- copies.c and stages.c ------------------------------------------------------------------- */

/* Moves a copy's site so that its threads cross the port in order. Needs wb_copies_in_order. */
void wb_follow_memory(wb_builder *b, wb_site *site, int port);

/* Loads, transforms and stores the block's tile. */
void wb_build_tile(wb_builder *b);

/* ---- Small things ---------------------------------------------------------------------------- */

static inline wb_value wb_thread(wb_ir *ir) {
    return wb_emit(ir, (wb_node){.op = WB_OP_THREAD, .type = WB_I32});
}

static inline wb_value wb_smallest(wb_ir *ir, wb_value a, wb_value b) {
    return wb_emit(ir, (wb_node){.op = WB_OP_MIN, .type = wb_type_of(ir, a), .arguments = {a, b}});
}

static inline void wb_barrier(wb_ir *ir) { wb_emit(ir, (wb_node){.op = WB_OP_BARRIER}); }

/* Twice the distance by which k lies past n/2. */
static inline wb_index wb_past_middle(wb_ir *ir, wb_index k, wb_index n) {
    return wb_index_add(ir, wb_index_affine(k, 2, 0), -1, n);
}

/* Whether k is 0 or n/2. */
static inline wb_value wb_is_own_image(wb_ir *ir, wb_index k, wb_index n) {
    return wb_either(ir, wb_index_is(ir, k, 0), wb_index_is(ir, wb_past_middle(ir, k, n), 0));
}

/* Adds a node that loads one real or a pair. */
wb_complex wb_emit_load(wb_ir *ir, wb_node node);

#endif
