/* A small SSA form for straight-line kernels, free of any target's details.
 *
 * The builder folds constants, numbers values, and fuses a product into each sum that uses it, so
 * code that is derived naively from the mathematics comes out tight. It remembers running out of
 * memory and carries on harmlessly: check `failed` once, at the end. */
#ifndef WB_IR_IR_H
#define WB_IR_IR_H

#include "base/double_double.h"

#include <stdbool.h>
#include <stdint.h>

/* The 16-bit types are only loaded, stored and converted. Integers wrap and compare unsigned. */
typedef enum wb_type { WB_BOOL, WB_I32, WB_I64, WB_F32, WB_F64, WB_F16, WB_BF16 } wb_type;

/* The index of a node; 0 is no value. For reals, -v is the negation of v, which is never a node of
 * its own: every target negates operands for free. */
typedef int32_t wb_value;

/* The letters a, b, c and so on stand for a node's arguments, in order. */
typedef enum wb_op {
    WB_OP_CONSTANT, /* `real`, never negative, or `integer` */
    WB_OP_INPUT,    /* the kernel's argument at `integer` */
    WB_OP_THREAD,   /* this thread's number in its block */
    WB_OP_BLOCK,    /* this block's number in the launch */
    WB_OP_ADD,
    WB_OP_SUB, /* integers only: reals add a negation */
    WB_OP_MUL,
    WB_OP_FMA,    /* a b + c; where c is the constant 0, of either sign, -0 becomes +0 */
    WB_OP_DIVIDE, /* of reals, correctly rounded like the next */
    WB_OP_SQUARE_ROOT,
    WB_OP_ABSOLUTE,
    WB_OP_MUL_HIGH, /* the upper half of a b */
    WB_OP_SHIFT,    /* a >> b */
    WB_OP_AND,
    WB_OP_OR,
    WB_OP_MIN,
    WB_OP_LESS, /* false for a NaN */
    WB_OP_EQUAL,
    WB_OP_NOT,
    WB_OP_SELECT,  /* a ? b : c */
    WB_OP_CONVERT, /* a in the node's type: rounded to nearest, or cut to its lower bits */
    WB_OP_SHARED,  /* the address, valid anywhere, of byte a of the block's shared memory */

    /* These read memory, stay in order, and go if nothing uses them. Where the guard b is false,
     * they give zero. */
    WB_OP_LOAD,      /* from address a + `integer` */
    WB_OP_CALL_LOAD, /* the load callback, at offset a, with pointer, info and shared in c to e */
    WB_OP_SECOND,    /* the second value of a, which loaded a pair */

    /* These have effects, which the guard b, if there is one, can switch off. */
    WB_OP_OUTPUT,     /* a is the kernel's result number `integer` */
    WB_OP_STORE,      /* c, and d if it is a pair, to address a + `integer` */
    WB_OP_CALL_STORE, /* as WB_OP_CALL_LOAD, with the values in f and g */
    WB_OP_BARRIER,
    WB_OP_ARRIVE,    /* at the cluster's barrier; if `integer`, after this thread's accesses */
    WB_OP_DEPART,    /* waits until the whole cluster has arrived */
    WB_OP_INCREMENT, /* adds 1 to the counter at a and gives its old value */
    WB_OP_SIGNAL,    /* adds 1 to the counter at a, publishing the block's earlier stores */
    WB_OP_AWAIT,     /* waits until the counter at a has reached c, and sees what was published;
                      * ends the launch with an error if that never happens */
    WB_OP_IF,        /* skips to the matching WB_OP_END unless a */
    WB_OP_END,
    WB_OP_PREFETCH,       /* a hint: the c bytes from global address a will soon be loaded */
    WB_OP_LET_NEXT_START, /* the next launch may begin */
    WB_OP_AWAIT_PREVIOUS  /* waits until the previous launch has ended */
} wb_op;

/* Where an address points, and how its data is used. */
typedef enum wb_space {
    WB_SPACE_GLOBAL,
    WB_SPACE_STREAM,   /* global, and not needed again */
    WB_SPACE_EXCHANGE, /* global, and handed between the blocks of one launch */
    WB_SPACE_OPERAND,  /* global, and not written during the launch */
    WB_SPACE_TABLE,    /* global, and constant */
    WB_SPACE_SHARED,   /* the block's own, with 32-bit addresses from 0 */
    WB_SPACE_CLUSTER   /* the same, of the block of the cluster whose number is e */
} wb_space;

#define WB_MAX_NODE_ARGUMENTS 7

typedef struct wb_node {
    wb_op op;
    wb_type type;
    wb_space space;
    bool pair; /* memory is accessed two values at a time */
    bool live; /* set by wb_ir_sweep */
    wb_value arguments[WB_MAX_NODE_ARGUMENTS];
    int64_t integer;
    double real, real_rest; /* a constant, and what a double loses of it */
    int32_t next;           /* the builder's chain of nodes with one hash */
} wb_node;

/* Starts as {0}. Nodes 1 to count - 1 stand in an order in which they can run. */
typedef struct wb_ir {
    wb_node *nodes;
    int32_t count, capacity;
    int32_t *buckets;
    bool failed;
} wb_ir;

void wb_ir_free(wb_ir *ir);

/* Marks the nodes that an effect depends on. Printers skip the rest. */
void wb_ir_sweep(wb_ir *ir);

/* Adds a node as it is given, or finds its equal if it is pure. */
wb_value wb_emit(wb_ir *ir, wb_node node);

/* The node behind a value, whatever the value's sign. The next addition may move it. */
const wb_node *wb_node_of(const wb_ir *ir, wb_value value);
wb_type wb_type_of(const wb_ir *ir, wb_value value);

wb_value wb_real(wb_ir *ir, wb_type type, double value);
/* For a constant that will be multiplied or divided by others before it is rounded. */
wb_value wb_precise_real(wb_ir *ir, wb_type type, wb_dd value);
wb_value wb_integer(wb_ir *ir, wb_type type, int64_t value);
wb_value wb_input(wb_ir *ir, wb_type type, int64_t number);
void wb_output(wb_ir *ir, int64_t number, wb_value value);

/* For reals and integers alike. A constant zero annihilates: it stands for an absent term. */
wb_value wb_add(wb_ir *ir, wb_value a, wb_value b);
wb_value wb_sub(wb_ir *ir, wb_value a, wb_value b);
wb_value wb_mul(wb_ir *ir, wb_value a, wb_value b);
wb_value wb_scale(wb_ir *ir, wb_value a, double factor);

/* For reals. */
wb_value wb_divide(wb_ir *ir, wb_value a, wb_value b);
wb_value wb_square_root(wb_ir *ir, wb_value a);
wb_value wb_absolute(wb_ir *ir, wb_value a);

/* Conditions, in which "no value" counts as true, so that guards can be gathered from nothing. */
wb_value wb_less(wb_ir *ir, wb_value a, wb_value b);
wb_value wb_equal(wb_ir *ir, wb_value a, wb_value b);
wb_value wb_not(wb_ir *ir, wb_value a);
wb_value wb_both(wb_ir *ir, wb_value a, wb_value b);
wb_value wb_either(wb_ir *ir, wb_value a, wb_value b);
bool wb_is_false(const wb_ir *ir, wb_value condition);
wb_value wb_select(wb_ir *ir, wb_value condition, wb_value a, wb_value b);

wb_value wb_convert(wb_ir *ir, wb_type type, wb_value a);

/* Values made between these two cannot be used after wb_end, and value numbering forgets them. */
wb_value wb_if(wb_ir *ir, wb_value condition);
void wb_end(wb_ir *ir, wb_value opened);

#endif
